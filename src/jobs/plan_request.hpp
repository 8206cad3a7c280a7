#pragma once

#include "inspect/machine.hpp"
#include "install/bundle.hpp"
#include "plan/request.hpp"

namespace gpuready::jobs {

/// What the user asks of `plan`, `setup` and `bundle`. Files are named here, and not yet read.
struct PlanRequest {
  std::optional<std::string> name;
  std::optional<std::string> prefix;
  /// The framework, its version, the Python and the route.
  Wishes wishes;
  std::optional<std::string> wheel_file;
  std::optional<std::string> lock_file;
  std::optional<std::string> bundle_file;
  Strings requirement_files;
  /// Each is a package as pip takes it, or several with commas between.
  Strings packages;
  bool wants_kernel = false;
  bool wants_tensorrt = false;
  /// What to assume in place of this machine: a description, or saved reports and folders of them.
  inspect::Description machine;
  Strings machine_files;
  /// A folder or a file; see `project::read_project`.
  std::optional<std::string> project = {};
  /// The packages go into a bundle, so what this machine has installed does not count.
  bool is_for_elsewhere = false;
  /// For `upgrade`: lines that were added earlier. The request's own take their place.
  std::optional<Requirements> carried = {};
  /// Whether `wishes.framework` is more than the default: an option has named it, or has said
  /// that it is the main one.
  enum class Choice { none, named, main } framework_choice = Choice::none;
  /// A cluster's nodes, which share this machine's files. The plan is then for those.
  MachineKinds nodes = {};
};

/// Its packages and requirement files.
Result<Requirements> read_extras(const PlanRequest& request, const os::Environment& environment);

/// Reads the files that the request names. `bundle` is that of `bundle_file`.
Result<plan::Request> read_files(const PlanRequest& request,
                                 const std::optional<install::Bundle>& bundle,
                                 const os::Environment& environment);

}  // namespace gpuready::jobs
