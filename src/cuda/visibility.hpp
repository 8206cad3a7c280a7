#pragma once

#include <optional>

#include "os/environment.hpp"

/// CUDA_VISIBLE_DEVICES, by which a scheduler or a user limits a program to some GPUs.
namespace gpuready::cuda {

inline constexpr const char* visible_devices = "CUDA_VISIBLE_DEVICES";

/// The variable's entries up to the first that CUDA would stop at: numbers, or UUIDs of GPUs or of
/// MIG instances. No value if it is not set.
std::optional<Strings> visible_entries(const os::Environment& environment);

/// Shows a program only the GPUs of these entries. With none it gets the CPU.
void show_only(const Strings& entries, os::Environment& environment);

}  // namespace gpuready::cuda
