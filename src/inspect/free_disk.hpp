#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/environment.hpp"

namespace gpuready::inspect {

/// How much can be written to `folder`. The disk of a WSL2 distribution claims a terabyte, but it
/// is a file that grows, so there this is at most what its Windows drive has left.
std::optional<std::uint64_t> free_disk(const std::string& folder,
                                       const os::Environment& environment);

}  // namespace gpuready::inspect
