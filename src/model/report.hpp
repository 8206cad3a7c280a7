#pragma once

#include "model/proof.hpp"

namespace gpuready {

/// What one machine says of itself. One for sharing has only `machine`.
struct Report {
  std::string host;
  /// In UTC: "2027-01-31T08:00:00Z".
  std::string time;
  Snapshot machine;
  /// Those that no rule can draw from `machine`.
  std::vector<Finding> more_findings = {};
  std::optional<Proof> proof = {};
};

void add_to_json(const Report& report, Value& json);
/// Also takes a bare snapshot, and the output of `plan --json`.
Result<Report> report_from_json(const Value& json);

std::string utc_text(std::chrono::system_clock::time_point moment);

}  // namespace gpuready
