#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"

namespace gpuready::os {

struct PciDisplay {
  std::uint16_t vendor = 0;
  std::uint16_t device = 0;
};

/// What the system says of itself. What it did not say is left empty.
struct MachineFacts {
  std::string name;
  /// "x86_64" or "aarch64".
  std::string architecture;
  std::optional<bool> avx;
  std::vector<PciDisplay> displays;

  std::optional<Version> glibc;
  /// 1 or 2 inside WSL.
  std::optional<int> wsl_version;
  bool container = false;
  /// The version of the NVIDIA kernel module that is loaded.
  std::optional<Version> kernel_driver;
  /// Those of nvidia, nvidia_uvm, nouveau and nova_core that are loaded.
  std::vector<std::string> kernel_modules;
  /// Those of /dev/nvidiactl, /dev/nvidia-uvm and /dev/dxg that exist, and that this user may not
  /// open.
  std::vector<std::string> devices;
  std::vector<std::string> denied_devices;
  std::optional<bool> secure_boot;

  std::optional<int> windows_build;
  std::optional<Version> vc_runtime;
  /// What programs may still take of memory and the paging file together.
  std::optional<std::uint64_t> free_commit;
};

MachineFacts read_machine();

std::string host_name();
/// The account's name, which no variable need hold.
std::string user_name();

}  // namespace gpuready::os
