#include "plan/planner.hpp"

#include "catalog/bridges.hpp"
#include "plan/bridging.hpp"
#include "plan/directml.hpp"
#include "plan/fit.hpp"
#include "plan/reasons.hpp"

namespace gpuready::plan {
namespace {

using catalog::Catalog;

Answer search_in_wsl(const Catalog& catalog, Query query) {
  for (const Gpu& gpu : query.gpus()) {
    if (auto obstacle = wsl_obstacle(catalog, gpu))
      return {std::nullopt, Obstacle{Obstacle::Stage::gpu, *obstacle}};
  }
  const bool from_windows = query.system.os == Os::windows;
  query.system.os = Os::wsl;
  // WSL2 brings its own NVML.
  if (from_windows) query.driver.nvml.reset();
  if (query.wishes.route == Route::wsl) query.wishes.route.reset();
  Answer answer = search(catalog, query);
  if (answer.choice && from_windows) answer.choice->plan.route = Route::wsl;
  return answer;
}

/// On Windows a native build is preferred to a newer one in WSL2.
Answer search_everywhere(const Catalog& catalog, const Query& query) {
  if (!query.gpu) return search(catalog, query);
  if (query.system.os == Os::wsl || query.wishes.route == Route::wsl) {
    return search_in_wsl(catalog, query);
  }
  Answer native = search(catalog, query);
  if (native.choice || query.system.os != Os::windows || query.wishes.route || query.wishes.wheel) {
    return native;
  }
  Answer in_wsl = search_in_wsl(catalog, query);
  if (in_wsl.choice) return {in_wsl.choice, native.obstacle};
  return in_wsl.obstacle->stage > native.obstacle->stage ? in_wsl : native;
}

Query on_cpu(Query query) {
  query.gpu.reset();
  query.other_gpus.clear();
  query.wishes.route.reset();
  query.wishes.cuda.reset();
  return query;
}

Query with_newest_driver(const Catalog& catalog, Query query) {
  const std::optional<bool> nvml = query.driver.nvml;
  // The oldest GPU's last driver is the last that serves them all.
  query.driver = catalog.newest_driver(query.gpus().back(), query.system.os);
  query.driver.nvml = nvml;
  // Without a driver, a GPU that is newer than the tables has no known capability.
  if (!query.gpu->capability) query.gpu->capability = catalog.families.back().capability;
  const auto update_own = [&](Gpu& gpu) {
    if (gpu.hosts) gpu.hosts->driver = catalog.newest_driver(gpu, query.system.os);
  };
  update_own(*query.gpu);
  std::ranges::for_each(query.other_gpus, update_own);
  return query;
}

/// Adds each of the other GPUs that the framework will use, the newest first, as long as some plan
/// runs on them all without more work by hand. Gives the names of those that are left out.
/// The GPUs of several machines are all added.
Strings add_other_gpus(const Catalog& catalog, const Snapshot& machine, Query& query) {
  Strings left_out;
  const std::vector<const Gpu*> gpus = nvidia_gpus(machine);
  if (gpus.size() < 2) return left_out;
  if (gpus.front()->hosts) {
    for (std::size_t i = 1; i < gpus.size(); ++i) query.other_gpus.push_back(*gpus[i]);
    return left_out;
  }
  const auto alone = search_everywhere(catalog, query).choice;
  for (const Gpu* gpu : gpus) {
    if (!alone || gpu == gpus.front()) continue;
    query.other_gpus.push_back(*gpu);
    const auto together = is_ignored(catalog, machine, *gpu)
                              ? std::nullopt
                              : search_everywhere(catalog, query).choice;
    if (together && (alone->plan.needs_work_by_hand() || !together->plan.needs_work_by_hand()))
      continue;
    query.other_gpus.pop_back();
    left_out.push_back(gpu->name);
  }
  return left_out;
}

Message cpu_needs() { return say("nothing, but it will not use the GPU"); }

/// Collects other plans, each once.
class Offers {
 public:
  Offers(const Catalog& catalog, const Query& asked, std::optional<Plan> chosen)
      : catalog_(catalog), asked_(asked), chosen_(std::move(chosen)) {}

  /// Offers the answer to `query`, unless a plan was chosen that is at least as new.
  bool offer(const Query& query, const Message& needs) {
    const auto choice = search_everywhere(catalog_, query).choice;
    return choice && add(choice->plan, needs);
  }

  bool offer_with_newer_driver(const Query& query, const Message& besides = {}) {
    const auto choice = search_everywhere(catalog_, with_newest_driver(catalog_, query)).choice;
    if (!choice) return false;
    const Message driver = driver_advice(catalog_, choice->driver, *query.gpu);
    return add(choice->plan, besides.empty() ? driver : say("{}, and {}", besides, driver));
  }

  /// Drops one wish at a time, and both versions if one is not enough.
  void offer_other_wishes(const Query& query) {
    const auto without = [&](auto... members) {
      Query relaxed = query;
      ((relaxed.wishes.*members).reset(), ...);
      return relaxed;
    };
    const Wishes& wishes = query.wishes;
    bool found = wishes.route && offer(without(&Wishes::route), say("only another --route"));
    if (wishes.python) {
      if (const auto other = search_everywhere(catalog_, without(&Wishes::python)).choice) {
        found = add(other->plan, say("Python {}", other->plan.python));
      }
    }
    if (wishes.version || wishes.wheel || !wishes.requirements.empty()) {
      Query any = without(&Wishes::version, &Wishes::wheel, &Wishes::cuda);
      any.wishes.requirements.clear();
      any.wishes.variant.clear();
      any.wishes.pairings.clear();
      if (!wishes.bridge)
        found = offer(oldest_that_fits(any), say("only the change of version")) || found;
      found = offer(any, say("only the change of version")) || found;
    }
    if (!found && wishes.python && wishes.version) {
      offer(without(&Wishes::version, &Wishes::python), say("only the change of both versions"));
    }
  }

  /// With the Python that was asked for, if the plugin has it.
  void offer_directml(const Snapshot& machine, const Message& needs) {
    if (catalog_.framework != Framework::tensorflow) return;
    Wishes wishes;
    wishes.python = asked_.wishes.python;
    auto plan = recommend_directml(catalog_, machine, wishes).plan;
    if (!plan) plan = recommend_directml(catalog_, machine, {}).plan;
    if (plan) add(*plan, needs);
  }

  /// What the machine gets when no route is asked for.
  void offer_usual_route(const Snapshot& machine, Wishes wishes) {
    wishes.route.reset();
    if (const auto plan = make_plan(catalog_, machine, wishes).plan)
      add(*plan, plan->device() == Device::cpu ? cpu_needs() : say("only another --route"));
  }

  std::vector<Alternative> take() { return std::move(offers_); }

 private:
  /// Someone who asked for an old release would rather have the closest one than the newest.
  Query oldest_that_fits(const Query& any) const {
    const Wheel* required = find_first(catalog_.wheels, [&](const Wheel& wheel) {
      return std::ranges::all_of(asked_.wishes.requirements, [&](const Requirement& one) {
        return allows_release(one, wheel.version);
      });
    });
    const Version asked = asked_.wishes.version.value_or(
        (required != nullptr ? *required : catalog_.wheels.front()).version);
    Query closest = any;
    for (Query older = any;;) {
      const auto choice = search_everywhere(catalog_, older).choice;
      if (!choice || choice->plan.release.version < asked.first(2)) return closest;
      closest = older;
      older.below = choice->plan.release.version.first(2);
    }
  }

  bool add(const Plan& plan, const Message& needs) {
    const bool is_easier = chosen_ && chosen_->needs_work_by_hand() && !plan.needs_work_by_hand();
    if (chosen_ && !is_easier && plan.release.version <= chosen_->release.version) return false;
    const auto same = [&](const Plan& other) {
      return other.release.version == plan.release.version && other.route == plan.route &&
             other.python == plan.python && other.release.variant == plan.release.variant;
    };

    if (find_first(offers_, [&](const Alternative& other) { return same(other.plan); }))
      return true;
    Strings arguments = {option_of(plan.release.framework), plan.release.exact_version()};
    // A project that is left to choose gets the same release, and says why.
    if (!asked_.wishes.pairings.empty() && !asked_.wishes.version && plan.route == Route::cpu &&
        plan.release.index.empty())
      arguments.clear();
    if (plan.bridge) {
      arguments = arguments_for_bridge(plan);
      append(arguments, {"--bridge-host", plan.release.version.str()});
    }
    if (!plan.wheel_file.empty()) arguments = {"--wheel", plan.wheel_file};
    if (asked_.wishes.python) append(arguments, {"--python-version", plan.python.str()});
    if (!plan.uses_cuda() || plan.route == Route::wsl || plan.route == asked_.wishes.route) {
      append(arguments, {"--route", std::string(name_of(plan.route))});
    }
    offers_.push_back({plan, needs, arguments});
    return true;
  }

  const Catalog& catalog_;
  const Query& asked_;
  std::optional<Plan> chosen_;
  std::vector<Alternative> offers_;
};

Recommendation plan_for_cpu(const Catalog& catalog, const Snapshot& machine, const Query& query) {
  Recommendation recommendation;
  Offers offers(catalog, query, std::nullopt);
  const Message why = why_the_cpu(catalog, machine, query.wishes);
  if (const auto route = query.wishes.route; route && route != Route::cpu) {
    recommendation.reasons = {say("--route {} is for an NVIDIA GPU that {} can use.",
                                  name_of(*route), title_of(catalog.framework)),
                              why};
    offers.offer(on_cpu(query), cpu_needs());
  } else if (const Answer answer = search(catalog, on_cpu(query)); answer.choice) {
    recommendation.plan = answer.choice->plan;
    recommendation.reasons = {why, why_this_release(answer, query.wishes)};
    append(recommendation.reasons, other_ways_to_a_gpu(catalog.framework, machine));
    if (const Release& release = answer.choice->plan.release; release.variant.starts_with("cu")) {
      // The start-up hook hides them from it.
      for (const Gpu* gpu : nvidia_gpus(machine))
        recommendation.plan->left_out.push_back(gpu->name);
      recommendation.reasons.push_back(
          say("The default index has only its build for CUDA, which is large and runs on the CPU "
              "too."));
      Query smaller = on_cpu(query);
      smaller.wishes.version = release.version;
      smaller.wishes.variant = "cpu";
      offers.offer(smaller, say("PyTorch's own index; it is far smaller"));
    }
    if (has_driver_without_gpu(machine) && query.wishes.route != Route::cpu)
      recommendation.warnings = {gpu_switched_off()};
  } else {
    recommendation.reasons = {answer.obstacle->message};
    offers.offer_other_wishes(on_cpu(query));
  }
  if (query.wishes.route != Route::cpu && !query.wishes.wheel && !query.wishes.bridge)
    offers.offer_directml(machine, say("a plugin that is no longer developed"));
  recommendation.alternatives = offers.take();
  return recommendation;
}

Recommendation plan_for_directml(const Catalog& catalog, const Snapshot& machine,
                                 const Query& query) {
  Recommendation recommendation = recommend_directml(catalog, machine, query.wishes);
  Offers offers(catalog, query, std::nullopt);
  if (!recommendation.plan) offers.offer_directml(machine, say("only the change of version"));
  if (!recommendation.plan || main_gpu(machine) != nullptr)
    offers.offer_usual_route(machine, query.wishes);
  recommendation.alternatives = offers.take();
  return recommendation;
}

Recommendation plan_without_driver(const Catalog& catalog, const Query& query,
                                   const Message& problem) {
  Recommendation recommendation;
  recommendation.reasons = {problem};
  const Answer answer = search_everywhere(catalog, with_newest_driver(catalog, query));
  const std::optional<Choice>& choice = answer.choice;
  append(recommendation.reasons,
         how_to_get_a_driver(catalog, query, choice ? &choice->driver : nullptr));
  if (!choice) recommendation.reasons.push_back(answer.obstacle->message);
  Offers offers(catalog, query, std::nullopt);
  offers.offer_with_newer_driver(query);
  offers.offer(on_cpu(query), cpu_needs());
  recommendation.alternatives = offers.take();
  return recommendation;
}

Recommendation plan_for_gpu(const Catalog& catalog, const Snapshot& machine, Query query) {
  Recommendation recommendation;
  const Query for_main_gpu = query;
  const Strings left_out = add_other_gpus(catalog, machine, query);
  Answer answer = search_everywhere(catalog, query);
  if (answer.choice) {
    answer.choice->plan.left_out = left_out;
    recommendation.plan = answer.choice->plan;
  }
  Offers offers(catalog, query, recommendation.plan);
  offers.offer_with_newer_driver(query);

  if (!answer.choice) {
    recommendation.reasons = {answer.obstacle->message};
    if (is_arm(query.system) && catalog.framework == Framework::tensorflow)
      append(recommendation.reasons, ways_to_a_gpu_on_arm());
    offers.offer_other_wishes(query);
    offers.offer(on_cpu(query), cpu_needs());
  } else {
    recommendation.reasons = why_this_gpu_plan(catalog, query, answer);
    recommendation.warnings = gpu_warnings(catalog, machine, *recommendation.plan);
    if (!query.other_gpus.empty() && !query.gpu->hosts)
      offers.offer(for_main_gpu, say("doing without the {}", query.other_gpus.back().name));
    Query other = query;
    other.takes_any_index = true;
    offers.offer(other, say("PyTorch's own index"));
    other.takes_any_index = false;
    if (recommendation.plan->route == Route::wsl) {
      other.wishes = query.wishes.none();
      other.wishes.pairings = query.wishes.pairings;
      other.wishes.bridge = query.wishes.bridge;
      if (search(catalog, other).choice)
        offers.offer(other, say("nothing: it runs on Windows itself"));
    } else if (query.system.os == Os::windows && !query.wishes.route) {
      other.wishes.route = Route::wsl;
      offers.offer(other, say("WSL2"));
      offers.offer_with_newer_driver(other, say("WSL2"));
    }
    if (recommendation.plan->needs_work_by_hand()) offers.offer(on_cpu(query), cpu_needs());
  }
  recommendation.alternatives = offers.take();
  return recommendation;
}

}  // namespace

Recommendation make_plan(const Catalog& tables, const Snapshot& machine, const Wishes& wishes) {
  const Catalog& catalog = tables.of(wishes.framework);
  Query query{machine.system, std::nullopt, machine.driver, wishes, std::nullopt};
  if (wishes.variant == "cpu" && !wishes.route) query.wishes.route = Route::cpu;
  if (wishes.route == Route::wsl && machine.system.os == Os::linux) {
    query.wishes.route.reset();
    Recommendation native = make_plan(catalog, machine, query.wishes);
    native.reasons = {say("--route wsl is for Windows, and this is Linux.")};
    if (native.plan) native.alternatives = {{*native.plan, say("only another --route"), {}}};
    return {std::nullopt, native.reasons, {}, native.alternatives};
  }
  if (wishes.route == Route::directml) return plan_for_directml(catalog, machine, query);
  const Gpu* gpu = main_gpu(machine);
  const bool cpu_wheel = wishes.wheel && !has_gpu_code(*wishes.wheel);
  if (gpu == nullptr || !catalog.has_build_for(*gpu) || cpu_wheel ||
      query.wishes.route == Route::cpu) {
    return plan_for_cpu(catalog, machine, query);
  }
  query.gpu = *gpu;
  for (const Gpu* one : gpu->hosts ? nvidia_gpus(machine) : std::vector{gpu}) {
    const auto problem = driver_problem(catalog, query.driver_of(*one), *one);
    if (!problem) continue;
    query.driver = query.driver_of(*one);
    if (gpu->hosts) add_other_gpus(catalog, machine, query);
    return plan_without_driver(catalog, query, *problem);
  }
  return plan_for_gpu(catalog, machine, query);
}

std::vector<Alternative> plans_after(const Catalog& tables, const Snapshot& machine,
                                     const Plan& failed, const std::vector<Pairing>& pairings) {
  const Catalog& catalog = tables.of(failed.release.framework);
  Query asked{machine.system, std::nullopt, machine.driver, wishes_for(failed).none(),
              std::nullopt};
  asked.wishes.pairings = pairings;
  Offers offers(catalog, asked, std::nullopt);
  if (failed.route == Route::directml) {
    offers.offer_usual_route(machine, {});
    offers.offer(asked, cpu_needs());
    return offers.take();
  }
  Query older = asked;
  older.below = failed.release.version.first(2);
  const Gpu* gpu = failed.device() == Device::gpu ? main_gpu(machine) : nullptr;
  if (gpu != nullptr) {
    older.gpu = *gpu;
    add_other_gpus(catalog, machine, older);
  }
  if (failed.bridge) {
    // The later hosts, and then the code's own release.
    older.below.reset();
    older.wishes = {};
    older.wishes.bridge = failed.bridge;
    for (const catalog::BridgeHost& host : catalog::bridges().hosts) {
      older.wishes.version = host.tensorflow;
      if (host.tensorflow > failed.release.version &&
          offers.offer(older, say("only the change of version")))
        break;
    }
    asked.wishes = {};
    asked.wishes.version = failed.bridge->tensorflow;
    offers.offer(asked, cpu_needs());
    return offers.take();
  }
  offers.offer(older, say("only the change of version"));
  if (gpu != nullptr) offers.offer(asked, cpu_needs());
  return offers.take();
}

}  // namespace gpuready::plan
