#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"
#include "cuda/driver_api.hpp"
#include "os/environment.hpp"

/// Run-time bindings to NVIDIA's driver. A broken driver can crash or hang whoever loads it, so
/// call these only in a child process.
namespace gpuready::cuda {

struct Device {
  std::string name;
  std::optional<Version> capability;
  std::optional<std::uint64_t> memory;
  /// Only CUDA says how many; NVML does not.
  std::optional<int> multiprocessors = {};
  /// Only NVML says.
  std::optional<std::uint64_t> free_memory = {};
  /// Empty if it is not known.
  std::string uuid = {};
  /// Virtual memory management. Only CUDA says.
  std::optional<bool> vmm = {};
};

struct DriverReport {
  /// The newest CUDA that the driver runs in full.
  std::optional<Version> cuda;
  /// What cuInit returned; 0 is success.
  int status = 0;
  std::string status_name;
  std::vector<Device> devices;
};

constexpr int error_stub_library = api::CUDA_ERROR_STUB_LIBRARY;
constexpr int error_no_device = api::CUDA_ERROR_NO_DEVICE;

/// Through libcuda.so.1 or nvcuda.dll. No value if there is no such library.
std::optional<DriverReport> query_driver();

struct NvmlReport {
  std::optional<Version> driver_version;
  std::vector<Device> devices;
  /// One for each of NVML's numbers, also for a GPU that could not be read. An unknown one is
  /// empty.
  Strings uuids;
};

/// NVML knows the driver's own version, and lists GPUs even when CUDA cannot start.
std::optional<NvmlReport> query_nvml(const os::Environment& environment);

}  // namespace gpuready::cuda
