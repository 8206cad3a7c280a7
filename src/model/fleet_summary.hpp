#pragma once

#include <array>
#include <chrono>

#include "model/proof.hpp"

namespace gpuready {

/// The ways in which `verify` times copies.
enum class CopyDirection { host_to_device, device_to_host, on_device };
constexpr auto names_of(CopyDirection /*tag*/) {
  return words("host_to_device", "device_to_host", "on_device");
}

/// A GPU is slow below this share of its peers' median rate. Two runs on one GPU can differ by a
/// tenth, while half the lanes or an older slot halve the rate.
inline constexpr double least_usual_share = 0.75;

struct GpuSummary {
  int number = 0;
  std::string name;
  /// `skip` if no check ran on it.
  StepStatus status = StepStatus::skip;
  /// Another program was using it, which may have lowered its rates.
  bool is_busy = false;
  /// In GB/s, in the order of `CopyDirection`.
  std::array<std::optional<double>, 3> rates = {};
};

/// One machine, with no more than a summary shows or compares.
struct MachineSummary {
  std::string host;
  Verdict verdict = Verdict::unknown;
  /// The root cause first.
  std::vector<Finding> findings;
  /// What each finding says after its title.
  std::vector<Message> details = {};
  std::string time = {};
  Os os = Os::linux;
  std::optional<Version> driver = {};
  std::vector<GpuSummary> gpus = {};
  /// No value if none is installed, or no Python was examined.
  std::optional<Framework> framework = {};
  std::string framework_version = {};
  /// Names and versions, sorted. Python is among them.
  std::vector<std::pair<std::string, std::string>> packages = {};
  /// Its framework has passed the whole proof.
  bool has_trained = false;
  /// For a setup: whether it changed the machine, or would have.
  std::optional<bool> is_changed = {};
};

/// The machines that share a cause.
struct CauseGroup {
  std::string id;
  Message title;
  Verdict verdict = Verdict::broken;
  /// What the first of them says.
  Message example;
  Strings evidence;
  Fix fix;
  Strings hosts;
  /// The system that the commands of the fix are for.
  Os os = Os::linux;
};

/// Machines that are unlike their peers in one way.
struct Difference {
  enum class Kind { driver, package, bandwidth };

  Kind kind = Kind::driver;
  /// The package, or the GPU's model.
  std::string subject;
  /// Empty for a package that is not installed.
  std::string value;
  std::string usual;
  Strings hosts;
  Message message;
};
constexpr auto names_of(Difference::Kind /*tag*/) {
  return words("driver", "package", "bandwidth");
}

struct FleetSummary {
  std::chrono::system_clock::time_point time;
  /// Sorted by name, with pc2 before pc10. No two have the same.
  std::vector<MachineSummary> machines;
  /// Faults first, and the largest first.
  std::vector<CauseGroup> groups;
  std::vector<Difference> differences;
  /// Files that were not taken for reports.
  Strings passed_over = {};

  Strings hosts_with(Verdict verdict) const;
  bool passed() const {
    return hosts_with(Verdict::broken).empty() && hosts_with(Verdict::unknown).empty();
  }
};

/// Adds "machines", "groups", "differences" and "passed_over".
void add_to_json(const FleetSummary& summary, Value& json);
/// The start of a JSON object that holds a summary and nothing else.
Value summary_document();
/// Such a document has this near its start.
inline constexpr std::string_view summary_mark = R"("gpuready": "summary")";

}  // namespace gpuready
