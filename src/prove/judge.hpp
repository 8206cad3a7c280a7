#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/process.hpp"
#include "prove/prove.hpp"

namespace gpuready::prove {

/// What became of one step of the probe.
struct Observation {
  StepId id = StepId::import;
  Value report;
  /// How the process ended, if it did so during this step.
  std::optional<os::Exit> death;
  std::string output;
  double seconds = 0;

  bool failed() const { return death || !report["error"].is_null(); }
};

/// Checks values and devices. Steps that were not observed are skipped, and only the first failure
/// becomes a finding: the rest follow from it.
Proof judge(const std::vector<Observation>& observations, Expect expect);

}  // namespace gpuready::prove
