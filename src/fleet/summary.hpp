#pragma once

#include "model/fleet_summary.hpp"

namespace gpuready::fleet {

/// Groups the machines by cause, and compares each with its peers. One with several faults is in
/// several groups. Of two with the same name, the second gets a number.
FleetSummary sum_up(std::vector<MachineSummary> machines);

}  // namespace gpuready::fleet
