#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/value.hpp"
#include "model/software.hpp"

namespace gpuready {

using ComputeCapability = Version;

/// `wsl` is Linux inside WSL2: Linux's packages over Windows' driver.
enum class Os { linux, windows, wsl };
constexpr auto names_of(Os /*tag*/) { return words("linux", "windows", "wsl"); }

/// The system whose packages run on `os`.
constexpr Os package_os(Os os) { return os == Os::windows ? os : Os::linux; }

struct System {
  Os os = Os::linux;
  std::string name;
  std::string architecture = "x86_64";
  std::optional<bool> avx;
  std::optional<Version> glibc;
  std::optional<int> wsl_version;
  bool container = false;
  std::optional<int> windows_build;
  /// The system-wide Visual C++ runtime.
  std::optional<Version> vc_runtime;
  /// On the drive where the environment would go.
  std::optional<std::uint64_t> free_disk;

  /// As os::MachineFacts describes them.
  std::optional<Version> kernel_driver = {};
  Strings kernel_modules = {};
  Strings devices = {};
  Strings denied_devices = {};
  std::optional<bool> secure_boot = {};
  std::optional<bool> long_paths = {};
  std::optional<std::uint64_t> free_commit = {};
};

inline bool is_arm(const System& system) { return system.architecture == "aarch64"; }

/// `failing` is a driver that is installed but does not start.
enum class DriverState { missing, failing, working };
constexpr auto names_of(DriverState /*tag*/) { return words("missing", "failing", "working"); }

struct Driver {
  DriverState state = DriverState::missing;
  std::optional<Version> version;
  /// The newest CUDA that it runs in full.
  std::optional<Version> cuda;
  /// What cuInit returned, if that was an error.
  std::optional<int> error_code;
  std::string error;
  /// Whether its management library, NVML, starts. Known only for a driver that works.
  std::optional<bool> nvml = {};
};

enum class Vendor { nvidia, amd, intel };
constexpr auto names_of(Vendor /*tag*/) { return words("nvidia", "amd", "intel"); }

/// Where a GPU is, when one plan is made for several machines.
struct GpuHosts {
  /// Empty for a GPU that the user has only named.
  Strings names;
  Driver driver;
};

struct Gpu {
  Vendor vendor = Vendor::nvidia;
  std::string name;
  std::optional<ComputeCapability> capability;
  std::optional<std::uint64_t> memory;
  std::optional<int> multiprocessors = {};
  std::optional<std::uint64_t> free_memory = {};
  /// Whether it has virtual memory management, which many vGPU profiles lack.
  std::optional<bool> vmm = {};
  /// Set only by `joined`. A plan may not leave such a GPU out.
  std::optional<GpuHosts> hosts = {};
};

/// A machine as plain data. A fact that could not be read has no value.
struct Snapshot {
  System system;
  Driver driver;
  std::vector<Gpu> gpus;
  /// The value of CUDA_VISIBLE_DEVICES, when it hides every GPU.
  std::optional<std::string> hidden_by;
  /// Only `doctor` and `report` read this much.
  std::optional<Software> software = {};
  /// The value of TF_MIN_GPU_MULTIPROCESSOR_COUNT.
  std::optional<int> min_multiprocessors = {};
};

inline constexpr const char* min_multiprocessors_variable = "TF_MIN_GPU_MULTIPROCESSOR_COUNT";
std::optional<int> parse_min_multiprocessors(const std::optional<std::string>& value);
/// TensorFlow ignores a GPU with fewer multiprocessors than this: 8, unless none has so many or the
/// user has set another number.
int least_multiprocessors(const Snapshot& machine);
bool is_too_small(const Snapshot& machine, const Gpu& gpu);

/// The NVIDIA GPUs, the one to plan for first: those that TensorFlow uses before those that it
/// ignores, then the newest, then the largest.
std::vector<const Gpu*> nvidia_gpus(const Snapshot& machine);
/// The first of those. Null if there is none.
const Gpu* main_gpu(const Snapshot& machine);

/// Windows has NVIDIA's driver and no NVIDIA GPU, as a laptop has whose GPU is switched off.
bool has_driver_without_gpu(const Snapshot& machine);

Value to_json(const Snapshot& machine);
Result<Snapshot> snapshot_from_json(const Value& json);

}  // namespace gpuready
