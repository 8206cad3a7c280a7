#include "explain/driver_notes.hpp"

#include <map>

#include "base/lists.hpp"
#include "catalog/gpu_fit.hpp"

namespace gpuready::explain {

Message note_on_driver(const ComputeCapability& gpu, Os os) {
  const catalog::Catalog& catalog = catalog::embedded();
  constexpr std::size_t most_listed = 4;
  // The newest series that each driver runs, from the newest release down.
  std::map<Version, Version> newest_under;
  for (const Wheel& wheel : catalog.wheels) {
    const catalog::Build* build = catalog.build_of(wheel.version, os);
    if (build == nullptr || newest_under.size() == most_listed) continue;
    const catalog::GpuCode& code = *catalog.code_of(wheel.version, os);
    if (!code.runs_on(gpu) || build->fails_with(gpu) ||
        catalog.toolkit(build->cuda)->gpus.too_new(gpu))
      continue;
    if (newest_under.empty() && !code.cuda_to_compile_on(gpu)) return {};
    const Version driver = catalog::driver_need(catalog, code, build->cuda, gpu, os).version;
    if (newest_under.empty() || driver < newest_under.begin()->first)
      newest_under.emplace(driver, wheel.version.first(2));
  }
  std::vector<Message> parts;
  for (const auto& [driver, series] : newest_under)
    parts.push_back(say("{} for TensorFlow {}", driver, series));
  if (parts.empty()) return {};
  return say(
      "On compute capability {} the driver has to compile some of TensorFlow's code, so it must be "
      "at least: {}.",
      gpu, listed(parts));
}

}  // namespace gpuready::explain
