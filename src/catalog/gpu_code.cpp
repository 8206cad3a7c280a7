#include "catalog/gpu_code.hpp"

namespace gpuready::catalog {

bool GpuModule::has_code_for(const ComputeCapability& gpu) const {
  return std::ranges::any_of(code, [&](const Version& c) { return c[0] == gpu[0] && c <= gpu; });
}

bool GpuModule::has_ptx_for(const ComputeCapability& gpu) const {
  return has(exact_ptx, gpu) ||
         std::ranges::any_of(ptx, [&](const Version& c) { return c <= gpu; });
}

bool GpuCode::runs_on(const ComputeCapability& gpu) const {
  return std::ranges::all_of(modules, [&](const GpuModule& module) {
    return module.has_code_for(gpu) || module.has_ptx_for(gpu);
  });
}

bool GpuCode::is_all_compiled_on(const ComputeCapability& gpu) const {
  const auto has_code = [&](const GpuModule& module) { return module.has_code_for(gpu); };
  return !modules.empty() && std::ranges::none_of(modules, has_code);
}

std::optional<Version> GpuCode::cuda_to_compile_on(const ComputeCapability& gpu) const {
  std::optional<Version> cuda;
  for (const GpuModule& module : modules) {
    if (!module.has_code_for(gpu) && cuda < module.ptx_cuda) cuda = module.ptx_cuda;
  }
  return cuda;
}

std::vector<ComputeCapability> GpuCode::capabilities() const {
  std::vector<ComputeCapability> all;
  for (const GpuModule& module : modules) append(all, module.code);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace gpuready::catalog
