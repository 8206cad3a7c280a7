#pragma once

#include <vector>

#include "os/environment.hpp"

namespace gpuready::prove {

/// Has TensorFlow and JAX take GPU memory as they need it, as PyTorch does.
void let_memory_grow(os::Environment& environment);

/// Keeps what the driver compiles: its usual cache is too small for a whole library.
void enlarge_ptx_cache(os::Environment& environment);

}  // namespace gpuready::prove
