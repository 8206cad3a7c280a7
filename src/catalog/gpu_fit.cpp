#include "catalog/gpu_fit.hpp"

namespace gpuready::catalog {

DriverNeed driver_need(const Catalog& catalog, const GpuCode& code, const Version& cuda,
                       const ComputeCapability& gpu, Os os) {
  const auto in_full = [&](const Version& toolkit) {
    // For a release that the table lacks, the CUDA that the driver reports decides alone.
    return DriverNeed{catalog.toolkit_before(toolkit).driver.on(os), toolkit};
  };
  DriverNeed need = in_full(cuda);
  for (const auto& row : catalog.minor_compatibility) {
    if (cuda.starts_with(row.cuda) && row.driver.on(os) < need.version) {
      need = {row.driver.on(os), Version{row.cuda[0], 0}};
    }
  }
  // Since CUDA 11, a major version's first driver has run all of its minor ones.
  if (cuda[0] > catalog.toolkits.back().cuda[0]) need.cuda = Version{cuda[0], 0};
  // Minor-version compatibility does not cover PTX: a driver compiles none that is newer than
  // itself.
  if (const auto compiler = code.cuda_to_compile_on(gpu)) need = stricter(need, in_full(*compiler));
  if (const GpuFamily* family = catalog.family_of(gpu))
    need = stricter(need, in_full(family->first_cuda));
  if (os == Os::wsl) need = stricter(need, {catalog.wsl.driver, catalog.wsl.cuda});
  return need;
}

DriverNeed stricter(const DriverNeed& a, const DriverNeed& b) { return std::max(a, b); }

bool meets(const Driver& driver, const DriverNeed& need) {
  // The reported CUDA decides where it can: a compatibility package raises it on an old driver.
  if (driver.cuda && *driver.cuda != need.cuda) return *driver.cuda > need.cuda;
  return !driver.version || driver_is_at_least(*driver.version, need.version);
}

bool lacks_nvml(const Catalog& catalog, const Version& tensorflow, const Driver& driver) {
  return catalog.framework == Framework::tensorflow && driver.nvml == false &&
         catalog.needs.nvml.contains(tensorflow);
}

bool lacks_vmm(const Catalog& catalog, const Version& tensorflow, const Gpu& gpu) {
  return catalog.framework == Framework::tensorflow && gpu.vmm == false &&
         catalog.needs.vmm.contains(tensorflow);
}

bool needs_memory_growth(const Catalog& catalog, const Version& tensorflow, const Gpu& gpu) {
  const OtherNeeds& needs = catalog.needs;
  return catalog.framework == Framework::tensorflow && gpu.capability == needs.memory_growth_on &&
         needs.memory_growth.contains(tensorflow);
}

bool miscompiles(const Catalog& catalog, const Version& ptxas, const Gpu& gpu) {
  const OtherNeeds& needs = catalog.needs;
  return gpu.capability >= needs.bad_ptxas_on && ptxas >= needs.bad_ptxas_from &&
         ptxas < needs.bad_ptxas_before;
}

bool has_dropped(const Catalog& catalog, const Driver& driver, const Gpu& gpu) {
  // On Windows a branch spans several numbers: 470 goes on to 475.
  constexpr int branch_width = 10;
  const GpuFamily* family = catalog.retired_family(gpu);
  return family != nullptr && driver.version &&
         (*driver.version)[0] >= (*family->last_driver)[0] + branch_width;
}

Message driver_advice(const Catalog& catalog, const DriverNeed& need, const Gpu& gpu) {
  if (need.cuda.first(2) > catalog.toolkits.back().cuda)
    return say("an NVIDIA driver for CUDA {} or newer, from {}", need.cuda, catalog.driver_page);
  if (const GpuFamily* family = catalog.retired_family(gpu)) {
    return say("NVIDIA driver {} or newer ({} is the last branch for {} GPUs), from {}",
               need.version, *family->last_driver, family->architecture, catalog.driver_page);
  }
  return say("NVIDIA driver {} or newer, from {}", need.version, catalog.driver_page);
}

}  // namespace gpuready::catalog
