#pragma once

#include "cli/commands.hpp"
#include "install/target.hpp"

namespace gpuready::cli {

/// What `plan` shows and `setup` goes on to do.
struct Proposal {
  install::Request request;
  Snapshot machine;
  Planning planning;
  /// No value without a plan, or for a plan that gpuready cannot carry out on this machine.
  std::optional<install::Target> target;
  /// What is left to do there.
  std::vector<Action> actions;
  /// The request's, as they fit the plan.
  Requirements extras;
};

Result<Proposal> make_proposal(const Context& context, const Options& options);

/// Adds the plan, the machine and the actions that are left.
void add_to_json(const Proposal& proposal, Value& json);
void show_proposal(const ui::Console& console, const Proposal& proposal, const Options& options);

/// Where a second environment goes when `prefix` is taken.
inline std::string prefix_beside(const std::string& prefix) { return prefix + "-2"; }

/// The options by which another plan gets the same added packages.
Strings words_for_extras(const Proposal& proposal, const Options& options);

/// `command` with the described machine of `options`, for the user to add wishes to.
Strings command_for_same_machine(const std::string& command, const Options& options);

}  // namespace gpuready::cli
