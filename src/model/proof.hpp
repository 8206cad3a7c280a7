#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "model/plan.hpp"

namespace gpuready {

enum class StepId { import, list_devices, matmul, house_price, convolution };
constexpr auto names_of(StepId /*tag*/) {
  return words("import", "list-devices", "matmul", "house-price", "convolution");
}

enum class StepStatus { pass, fail, skip };
constexpr auto names_of(StepStatus /*tag*/) { return words("pass", "fail", "skip"); }

struct Step {
  StepId id = StepId::import;
  StepStatus status = StepStatus::skip;
  Device device = Device::cpu;
  double seconds = 0;
  std::optional<double> value;
  /// What was seen, or why the step failed or was skipped.
  Message detail;
};

struct Proof {
  Verdict verdict = Verdict::unknown;
  /// As TensorFlow spells its version; empty if it did not import.
  std::string tensorflow;
  std::vector<Step> steps;
  std::vector<Finding> findings;

  bool passed() const { return !has_error(findings); }
};

/// Adds "verdict", "findings" and "steps".
void add_to_json(const Proof& proof, Value& json);

}  // namespace gpuready
