#pragma once

#include "jobs/cluster.hpp"
#include "jobs/other_tools.hpp"
#include "jobs/wsl_setup.hpp"

namespace gpuready::jobs {

struct SetupRequest {
  PlanRequest plan;
  /// As the user wrote it; see `mirrors::mirrors_named`.
  std::optional<std::string> mirror;
  /// The user has said yes beforehand, so even an environment that needs no work gets its name in
  /// conda.
  bool is_agreed = false;
  WslRequest wsl;
  bool wants_proof = true;
  /// With one, this machine only installs: the plan is for the nodes, and they prove it.
  std::optional<ClusterRequest> cluster = {};
  /// A group of users that is to use the environment.
  std::optional<std::string> group = {};
  /// Where to write a module file for Lmod.
  std::optional<std::string> module_folder = {};
};

/// Each part is there if the setup got so far.
struct SetupOutcome {
  /// With the plan and the target as they are in the end. After a proof that failed, its
  /// alternatives are the plans to try next.
  Preview preview;

  /// What the user must install before a plan with their own toolkit can go on.
  std::vector<Message> work_by_hand = {};
  std::optional<OtherTools> tools = {};
  /// Empty unless one was asked for.
  std::string module_file = {};

  std::optional<Proof> proof = {};
  std::optional<ClusterProof> cluster_proof = {};
  /// In place of all those, for a plan that runs inside WSL2.
  std::optional<WslOutcome> wsl = {};
  /// The error that ended it, if one did.
  Result<> ending = {};
};

/// Plans, shows the plan to `on_preview`, asks, installs and proves. It fails only if it cannot
/// plan; any later error is in the outcome.
Result<SetupOutcome> set_up(SetupRequest request, const Context& context,
                            const std::function<void(const Preview&)>& on_preview);

}  // namespace gpuready::jobs
