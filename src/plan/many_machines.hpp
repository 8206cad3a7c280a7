#pragma once

#include "model/machine_kinds.hpp"
#include "plan/request.hpp"

namespace gpuready::plan {

struct JointPlan {
  /// What was planned for; see `joined`.
  Snapshot machine;
  Recommendation recommendation;
  /// Without these the others would get a plan, or a newer one.
  MachineKinds holding_back;
};

/// `recommend` for one environment that must work on every one of these machines.
Result<JointPlan> recommend_for_all(const catalog::Catalog& catalog, MachineKinds kinds,
                                    Request& request);

}  // namespace gpuready::plan
