#include "jobs/preview.hpp"

#include "inspect/disk.hpp"
#include "inspect/saved_machine.hpp"
#include "installers/tools.hpp"
#include "jobs/fleet.hpp"
#include "jobs/projects.hpp"
#include "os/files.hpp"
#include "plan/extras.hpp"
#include "plan/many_machines.hpp"
#include "plan/project_packages.hpp"
#include "plan/sharing.hpp"

namespace gpuready::jobs {
namespace {

Result<> fit_to_system(const install::Bundle& bundle, const System& system, Wishes& wishes) {
  const bool for_windows = bundle.lock.plan.platform == WheelPlatform::windows;
  if (!for_windows && system.os == Os::windows && bundle.lock.plan.device() == Device::gpu) {
    wishes.route = Route::wsl;
  } else if (for_windows != (system.os == Os::windows)) {
    return bad_input(for_windows ? say("The bundle is for Windows, and this is Linux.")
                                 : say("The bundle is for Linux. Install it inside WSL2, or make "
                                       "one with --os windows."));
  }
  if (bundle.glibc && system.glibc && *system.glibc < *bundle.glibc) {
    return fail(
        say("{} needs glibc {} or newer, and this system has {}.", bundle.file, *bundle.glibc,
            *system.glibc),
        say("Make a bundle with an older {}.", option_of(bundle.lock.plan.release.framework)));
  }
  return {};
}

/// An environment that is named, and is there, says which framework is meant.
PlanRequest with_own_framework(PlanRequest request, const os::Environment& environment) {
  const auto home = store::Home::find(environment);
  if (request.framework_choice != PlanRequest::Choice::none || !home) return request;
  const auto named = request.name ? home->installation(*request.name) : std::nullopt;
  const auto manifest =
      request.prefix
          ? store::load_manifest(os::absolute_path(*request.prefix)).value_or(std::nullopt)
      : named ? named->manifest
              : std::nullopt;
  if (!manifest) return request;
  request.wishes.framework = manifest->plan.release.framework;
  request.framework_choice = PlanRequest::Choice::main;
  return request;
}

Result<MachineKinds> machines_to_plan_for(const PlanRequest& request,
                                          const os::Environment& environment) {
  if (!request.nodes.empty()) {
    // The login node runs the installers, so its C library counts too.
    const std::optional<Version> own = os::read_machine().glibc;
    MachineKinds nodes = request.nodes;
    for (MachineKind& kind : nodes)
      kind.machine.system.glibc = std::min(kind.machine.system.glibc, own);
    return nodes;
  }
  if (request.machine_files.empty())
    return inspect::read_machines(catalog::embedded(), request.machine, environment);
  TRY_SET(const inspect::ReportFiles found, inspect::find_reports(request.machine_files));
  MachineKinds kinds;
  for (const std::string& file : found.files) {
    TRY_SET(Report report, load_report(file));
    add_machine(report.host, std::move(report.machine), kinds);
  }
  return kinds;
}

Result<Preview> plan_for(const PlanRequest& given, const os::Environment& environment) {
  const PlanRequest request = with_own_framework(given, environment);
  const catalog::Catalog& catalog = catalog::embedded();
  Preview preview;
  if (request.bundle_file) {
    TRY_SET(preview.bundle, install::read_bundle(*request.bundle_file));
  }
  TRY_SET(preview.request, read_files(request, preview.bundle, environment));
  if (request.project) TRY(add_project(request, environment, preview.request));
  TRY_SET(preview.kinds, machines_to_plan_for(request, environment));

  const bool is_for_many =
      preview.kinds.size() > 1 || preview.kinds.front().hosts.size() > 1 || !request.nodes.empty();
  preview.machine = is_for_many ? joined(preview.kinds) : preview.kinds.front().machine;
  if (preview.bundle)
    TRY(fit_to_system(*preview.bundle, preview.machine.system, preview.request.wishes));
  if (is_for_many) {
    TRY_SET(plan::JointPlan joint,
            plan::recommend_for_all(catalog, preview.kinds, preview.request));
    preview.machine = std::move(joint.machine);
    preview.recommendation = std::move(joint.recommendation);
    preview.holding_back = std::move(joint.holding_back);
  } else {
    preview.kinds.clear();
    TRY_SET(preview.recommendation, plan::recommend(catalog, preview.machine, preview.request));
  }
  if (preview.bundle && preview.recommendation.plan)
    preview.recommendation.plan->download_bytes = 0;
  plan_project(preview, preview.recommendation.plan, {});
  preview.extras = all_extras(preview);
  return preview;
}

/// Holds each companion to the release that goes with the plan. One that has none is left to the
/// resolver, since the table may lag behind the index.
Result<Requirements> fit_extras(const Preview& preview, Plan& plan) {
  Requirements extras = preview.request.extras;
  if (preview.request.lock || !plan::choose_companions(plan, extras))
    extras = preview.request.extras;
  if (preview.project) extras.add(preview.project->packages);
  return plan::fit_to_plan(extras, plan);
}

Result<> add_extras(Preview& preview) {
  Recommendation& recommendation = preview.recommendation;
  if (!recommendation.plan) return {};
  TRY_SET(preview.extras, fit_extras(preview, *recommendation.plan));
  plan::add_warnings(catalog::embedded(), preview.machine, preview.extras, recommendation);
  return {};
}

Result<install::Target> place_for(const store::Home& home, const std::optional<std::string>& name,
                                  const std::optional<std::string>& prefix,
                                  const Preview& preview) {
  const plan::Request& request = preview.request;
  install::TargetRequest wanted{name, prefix, request.wishes, request.lock, {}, preview.link.path};
  if (Plan fitted = *preview.recommendation.plan; plan::fit_to_plan(all_extras(preview), fitted))
    wanted.fitted_pins = fitted.pins;
  return install::choose_target(home, wanted, *preview.recommendation.plan);
}

/// An environment that is there already keeps its own plan, so the other frameworks and the extras
/// are fitted to that. `about_others` gets what there is to say of frameworks that it gains.
Result<install::Target> with_extras(install::Target target, const Preview& preview,
                                    Recommendation& about_others) {
  Plan& plan = target.manifest.plan;
  about_others.plan = plan;
  if (target.exists) about_others.plan->other_pythons.clear();
  TRY(plan::add_frameworks(catalog::embedded(), preview.machine, preview.request.wishes.others,
                           preview.request.project.get(), about_others));
  if (about_others.plan->others != plan.others) plan = *about_others.plan;
  TRY_SET(target.extras, fit_extras(preview, plan));
  target.bundle = preview.bundle;
  target.added = preview.request.extras;
  std::erase_if(target.added.packages, [&](const Requirement& one) {
    return framework_of(one.name) == plan.release.framework && !is_part_of_framework(one.name);
  });
  return target;
}

}  // namespace

Result<Preview> preview_for_any_place(const PlanRequest& request,
                                      const os::Environment& environment) {
  TRY_SET(Preview preview, plan_for(request, environment));
  TRY(add_extras(preview));
  return preview;
}

Result<Preview> preview_setup(const PlanRequest& request, const os::Environment& environment) {
  TRY_SET(Preview preview, plan_for(request, environment));
  Recommendation& recommendation = preview.recommendation;
  if (!recommendation.plan || !request.machine_files.empty() ||
      recommendation.plan->route == Route::wsl ||
      recommendation.plan->platform != installers::own_platform())
    return add_extras(preview).map([&] { return preview; });

  TRY_SET(const store::Home home, store::Home::find(environment));
  TRY_SET(const install::Target place, place_for(home, request.name, request.prefix, preview));
  if (place.exists) plan_project(preview, place.manifest.plan, place.manifest.project);
  Recommendation about_others;
  TRY_SET(preview.target, with_extras(place, preview, about_others));
  if (about_others.plan->others != place.manifest.plan.others) {
    plan_project(preview, about_others.plan, place.manifest.project);
    TRY_SET(preview.target, with_extras(*preview.target, preview, about_others));
  }
  const store::Manifest& manifest = preview.target->manifest;
  const auto is_planned = [&](const OtherFramework& one) {
    return manifest.plan.release_of(one.release.framework) == one.release &&
           manifest.plan.device_of(one.release.framework) == one.device;
  };
  if (manifest.plan.release.version != recommendation.plan->release.version ||
      manifest.plan.route != recommendation.plan->route ||
      !std::ranges::all_of(recommendation.plan->others, is_planned)) {
    const Message why = say("The environment {} was set up with this plan. A new one would get {}.",
                            manifest.name, summary_of(*recommendation.plan));
    recommendation = about_others;
    recommendation.reasons.insert(recommendation.reasons.begin(), why);
  }
  recommendation.plan = manifest.plan;
  preview.extras = preview.target->extras;
  plan::add_warnings(catalog::embedded(), preview.machine, preview.extras, recommendation);
  preview.actions = install::actions_left(*preview.target);
  preview.machine.system.free_disk = inspect::free_disk(preview.target->prefix, environment);
  return preview;
}

Result<install::Target> look_again(const store::Home& home, const Preview& preview) {
  TRY_SET(const install::Target place,
          place_for(home, preview.target->manifest.name, preview.target->prefix, preview));
  Recommendation said_already;
  return with_extras(place, preview, said_already);
}

Result<std::string> export_plan(const Preview& preview, const std::optional<std::string>& name,
                                plan::Format format) {
  const Plan& plan = preview.recommendation.plan.value();
  if (plan.bridge)
    return bad_input(
        say("Other tools cannot install the bridge, so this plan cannot be exported."),
        say("Carry it in its gpuready.lock or a bundle, or add: --bridge off --route cpu"));
  const plan::Request& request = preview.request;
  plan::Recipe recipe{plan, name.value_or(plan.label()), conda_specs(plan), {}};
  // conda takes neither in a name.
  for (const char* sign : {" ", "#"}) recipe.name = replace_all(recipe.name, sign, "-");
  if (request.lock && !request.lock->conda.empty()) recipe.conda = request.lock->conda;

  Strings pins = request.lock ? request.lock->pip : plan.pins;
  for (std::string& pin : pins) {
    if (!plan.wheel_file.empty() && package_name(pin) == plan.release.package)
      pin = os::file_url(plan.wheel_file);
  }
  recipe.pip = Requirements::of(pins);
  for (const std::string& page : own_index_pages(plan))
    recipe.pip.options.push_back("--find-links " + page);
  // A line with an address or hashes says more than the pin, and has been checked against it.
  for (const Requirement& line : preview.extras.packages) {
    if (line.names_its_files())
      std::erase_if(recipe.pip.packages,
                    [&](const Requirement& pin) { return pin.name == line.name; });
  }
  recipe.pip.add(preview.extras);
  return plan::export_recipe(recipe, format);
}

}  // namespace gpuready::jobs
