#pragma once

#include "model/fleet_summary.hpp"

namespace gpuready::fleet {

/// Where a machine is unlike most of its peers. For the driver those are the machines with the same
/// system, for packages those that also have the same framework, and for bandwidth the GPUs of the
/// same model.
std::vector<Difference> differences_among(const std::vector<MachineSummary>& machines);

}  // namespace gpuready::fleet
