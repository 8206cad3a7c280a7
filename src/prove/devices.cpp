#include "prove/devices.hpp"

#include "base/text.hpp"

namespace gpuready::prove {

void let_memory_grow(os::Environment& environment) {
  environment.set("TF_FORCE_GPU_ALLOW_GROWTH", "true");
  environment.set("XLA_PYTHON_CLIENT_PREALLOCATE", "false");
}

void enlarge_ptx_cache(os::Environment& environment) {
  if (!environment.get("CUDA_CACHE_MAXSIZE"))
    environment.set("CUDA_CACHE_MAXSIZE", std::to_string(4096 * mebibyte));
}

}  // namespace gpuready::prove
