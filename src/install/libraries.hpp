#pragma once

#include <string>

#include "model/plan.hpp"

namespace gpuready::install {

/// The environment's CUDA libraries, relative to its prefix, each after those that it needs. A
/// library that is already loaded satisfies every later request for its name, whatever RUNPATH,
/// LD_LIBRARY_PATH or PATH say, so loading them in this order is all that TensorFlow needs.
/// Fails if one that the plan requires is missing or damaged.
Result<Strings> find_libraries(const std::string& prefix, const Plan& plan);

/// Links the environment's ptxas and libdevice into a folder shaped like a toolkit, for XLA.
Result<> link_compiler(const std::string& prefix, const Plan& plan);

}  // namespace gpuready::install
