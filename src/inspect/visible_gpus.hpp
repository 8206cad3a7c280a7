#pragma once

#include <vector>

#include "base/result.hpp"
#include "os/environment.hpp"

namespace gpuready::inspect {

/// The GPUs that `--device` counts: those that CUDA_VISIBLE_DEVICES names, in its order, or without
/// that variable all of them, along the bus.
class VisibleGpus {
 public:
  static Result<VisibleGpus> find(const os::Environment& environment);

  bool empty() const { return entries_.empty(); }
  /// The environment in which a program sees only the GPUs with these numbers.
  Result<os::Environment> only(const std::vector<int>& numbers) const;
  /// NVML's numbers for those GPUs, by which `watch` shows them.
  Result<std::vector<int>> numbers_in_nvml(const std::vector<int>& numbers) const;

 private:
  os::Environment environment_;
  /// What names each GPU in CUDA_VISIBLE_DEVICES: the user's own entry, or else its UUID.
  Strings entries_;
  Strings nvml_uuids_;
};

}  // namespace gpuready::inspect
