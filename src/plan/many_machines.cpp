#include "plan/many_machines.hpp"

#include "base/lists.hpp"
#include "plan/fit.hpp"

namespace gpuready::plan {
namespace {

Result<Recommendation> recommend_jointly(const catalog::Catalog& catalog, const MachineKinds& kinds,
                                         Request& request) {
  const MachineKind& first = kinds.front();
  for (const MachineKind& other : kinds) {
    if (platform_of(other.machine.system) == platform_of(first.machine.system)) continue;
    Recommendation refusal;
    refusal.reasons = {
        say("One environment cannot serve both {} and {}: their systems or processors need "
            "different packages.",
            describe(first), describe(other))};
    return refusal;
  }
  return recommend(catalog, joined(kinds), request);
}

std::optional<Plan> trial_plan(const catalog::Catalog& catalog, const MachineKinds& kinds,
                               Request request) {
  if (kinds.empty()) return std::nullopt;
  return recommend_jointly(catalog, kinds, request).value_or(Recommendation()).plan;
}

/// Takes out the GPUs that a machine's own plan would leave out, such as an old card that only
/// drives its screen. Gives their names.
Strings drop_spare_gpus(const catalog::Catalog& catalog, Request request, Snapshot& machine) {
  const auto own = recommend(catalog, machine, request).value_or(Recommendation()).plan;
  if (!own || !own->uses_cuda()) return {};
  std::erase_if(machine.gpus, [&](const Gpu& gpu) { return has(own->left_out, gpu.name); });
  return own->left_out;
}

bool is_better(const std::optional<Plan>& plan, const std::optional<Plan>& than) {
  if (!plan || !than) return plan.has_value();
  return !plan->bridge && plan->device() == than->device() &&
         plan->release.version > than->release.version;
}

/// Sets aside kinds, those with the oldest plan of their own first, until the rest get a better
/// plan. Then takes back each that this plan can bear. Gives that plan.
std::optional<Plan> find_what_holds_back(const catalog::Catalog& catalog, const MachineKinds& kinds,
                                         const Request& request, JointPlan& joint) {
  std::vector<std::pair<Version, MachineKind>> by_own_plan;
  for (const MachineKind& kind : kinds) {
    const auto own = trial_plan(catalog, {kind}, request);
    const bool is_usable = own && (own->uses_cuda() || main_gpu(kind.machine) == nullptr);
    by_own_plan.emplace_back(is_usable ? own->release.version : Version(), kind);
  }
  std::ranges::stable_sort(by_own_plan, std::greater(), &std::pair<Version, MachineKind>::first);
  MachineKinds rest;
  for (const auto& [version, kind] : by_own_plan) rest.push_back(kind);

  MachineKinds set_aside;
  std::optional<Plan> better;
  while (!is_better(better, joint.recommendation.plan)) {
    if (rest.empty()) return std::nullopt;
    set_aside.push_back(rest.back());
    rest.pop_back();
    better = trial_plan(catalog, rest, request);
  }
  for (const MachineKind& kind : set_aside) {
    rest.push_back(kind);
    if (!is_better(better, trial_plan(catalog, rest, request))) continue;
    rest.pop_back();
    joint.holding_back.push_back(kind);
  }
  return better;
}

}  // namespace

Result<JointPlan> recommend_for_all(const catalog::Catalog& catalog, MachineKinds kinds,
                                    Request& request) {
  const Request asked = request;
  Strings spare;
  for (MachineKind& kind : kinds) append(spare, drop_spare_gpus(catalog, asked, kind.machine));
  JointPlan joint{joined(kinds), {}, {}};
  Recommendation& found = joint.recommendation;
  TRY_SET(found, recommend_jointly(catalog, kinds, request));

  if (const auto better = find_what_holds_back(catalog, kinds, asked, joint)) {
    std::vector<Message> names;
    for (const MachineKind& kind : joint.holding_back) names.push_back(describe(kind));
    found.reasons.insert(found.reasons.begin() + 1,
                         say("The others are held back by {}. They alone would get {}.",
                             listed(names), summary_of(*better)));
  }
  if (!found.plan || !found.plan->uses_cuda()) return joint;
  for (const std::string& name : spare) {
    if (has(gpu_names(joint.machine), name) || has(found.plan->left_out, name)) continue;
    found.plan->left_out.push_back(name);
    found.warnings.push_back(
        say("The plan is not for the {}, which is beside a better GPU. Hide it with "
            "CUDA_VISIBLE_DEVICES, or with gpuready run --device.",
            name));
  }
  for (const MachineKind& kind : kinds) {
    if (main_gpu(kind.machine) == nullptr && !kind.hosts.empty())
      found.warnings.push_back(say("On {} it will run on the CPU.", describe(kind)));
  }
  return joint;
}

}  // namespace gpuready::plan
