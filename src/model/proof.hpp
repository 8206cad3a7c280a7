#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "model/framework.hpp"
#include "model/plan.hpp"

namespace gpuready {

/// The native checks, then from `import` on the framework's steps.
enum class StepId {
  driver,
  device_query,
  bandwidth,
  kernel,
  cublas,
  cudnn,
  import,
  list_devices,
  matmul,
  house_price,
  convolution,
  xla,
  save_load,
  recurrent,
  all_reduce,
  imports
};
constexpr auto names_of(StepId /*tag*/) {
  return words("driver", "device-query", "bandwidth", "kernel", "cublas", "cudnn", "import",
               "list-devices", "matmul", "house-price", "convolution", "xla", "save-load",
               "recurrent", "all-reduce", "imports");
}
constexpr bool is_native(StepId step) { return step < StepId::import; }
/// Both ends included.
std::vector<StepId> steps_between(StepId first, StepId last);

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
  /// More of what was seen, a line each.
  std::vector<Message> notes = {};
  /// The GPU that it ran on, numbered as `watch` numbers them.
  std::optional<int> gpu = {};
  Value readings = {};
};

struct Proof {
  Verdict verdict = Verdict::unknown;
  /// No value if only the native checks ran.
  std::optional<Framework> framework;
  /// As the framework spells it; empty if it did not import.
  std::string version;
  std::vector<Step> steps;
  /// Errors first. Each one's subject is the step that failed.
  std::vector<Finding> findings;
  /// What the framework printed up to its first failure.
  std::string transcript;
  /// How the check differed from the user's own program.
  std::vector<Message> remarks = {};

  bool passed() const { return !has_error(findings); }
};

/// The framework has passed, and a project cannot import all that it needs.
bool only_imports_failed(const Proof& proof);

/// Adds "verdict", "findings", "steps" and "remarks".
void add_to_json(const Proof& proof, Value& json);
/// Reads those back, without the remarks. No value if there are no steps.
std::optional<Proof> proof_from_json(const Value& json);
/// Whether a framework took part, and not only the native checks.
bool has_framework_steps(const Proof& proof);

}  // namespace gpuready
