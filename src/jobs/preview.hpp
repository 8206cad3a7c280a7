#pragma once

#include "install/target.hpp"
#include "jobs/plan_request.hpp"
#include "plan/export.hpp"

namespace gpuready::jobs {

/// What `plan` shows and `setup` goes on to do.
struct Preview {
  plan::Request request;
  std::optional<install::Bundle> bundle;
  Snapshot machine;
  Recommendation recommendation;
  /// The request's, as they fit the plan.
  Requirements extras;
  /// No value without a plan, or for a plan that gpuready cannot carry out on this machine.
  std::optional<install::Target> target;
  /// What is left to do there.
  std::vector<Action> actions;
  /// What the request's project gets, if it has one, and what the environment will keep of that.
  std::optional<ProjectPlan> project;
  ProjectLink link;
  /// If it is for several machines: those, and the ones that keep the others from a better plan.
  MachineKinds kinds;
  MachineKinds holding_back;
};

/// Reads the request's files and the machine, and plans. The plan is given no place.
Result<Preview> preview_for_any_place(const PlanRequest& request,
                                      const os::Environment& environment);
/// The same, with the folder that the plan would go into and what is left to do there. It changes
/// nothing.
Result<Preview> preview_setup(const PlanRequest& request, const os::Environment& environment);

/// Looks at the preview's target afresh.
Result<install::Target> look_again(const store::Home& home, const Preview& preview);

/// The plan and its extras as a file for another tool.
Result<std::string> export_plan(const Preview& preview, const std::optional<std::string>& name,
                                plan::Format format);

}  // namespace gpuready::jobs
