#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "base/text.hpp"
#include "cuda/driver.hpp"

/// Asks the driver from a second copy of this program, so that its crash or hang is only a fact.
namespace gpuready::inspect {

struct DriverAnswers {
  std::optional<cuda::DriverReport> cuda;
  /// How the process that asked CUDA died, if it did.
  std::string death;
  std::optional<cuda::NvmlReport> nvml;
  /// CUDA_VISIBLE_DEVICES, if it hid every GPU. `cuda` is then the answer without it.
  std::optional<std::string> hidden_by;
};

Result<DriverAnswers> ask_driver(const os::Environment& environment);

/// A UUID for each GPU, empty where it is not known. NVML counts along the bus, shows what
/// CUDA_VISIBLE_DEVICES hides, and starts no CUDA.
Result<Strings> uuids_from_nvml(const os::Environment& environment);
/// In CUDA's order, and only those that the environment makes visible.
Result<Strings> uuids_from_cuda(const os::Environment& environment);

/// The other side: if `arguments` are such a question, this is what to print.
std::optional<std::string> answer_driver_query(const Strings& arguments,
                                               const os::Environment& environment);

}  // namespace gpuready::inspect
