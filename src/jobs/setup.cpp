#include "jobs/setup.hpp"

#include "install/connections.hpp"
#include "install/group_access.hpp"
#include "install/module_file.hpp"
#include "install/project_link.hpp"
#include "install/transaction.hpp"
#include "jobs/failure_notes.hpp"
#include "jobs/mirrors.hpp"
#include "jobs/projects.hpp"
#include "jobs/system_toolkit.hpp"
#include "jobs/verify.hpp"
#include "os/awake.hpp"
#include "os/groups.hpp"
#include "plan/planner.hpp"

namespace gpuready::jobs {
namespace {

Failure cannot_carry_out(const Plan& plan) {
  if (plan.route == Route::wsl) {
    return fail(say("Nothing was installed: this plan must be carried out inside WSL2."),
                say("Run gpuready setup on that machine."));
  }
  return bad_input(
      say("This plan is for {}, so it cannot be installed here.", name_of(plan.platform)),
      say("Run gpuready setup on that machine."));
}

/// The proof's files stay on the environment's drive, and outside the environment.
std::string folder_for_proof(const install::Target& target) {
  const std::string system = os::system_temporary_folder();
  const std::string& cache = target.manifest.cache;
  return os::on_same_volume(system, target.prefix) || !os::is_writable(cache) ? system : cache;
}

Error with_advice(Error error) {
  if (is_interruption(error)) error.hint = say("Run the same command to resume.");
  return with_cause(error);
}

/// Chooses the versions of the project's packages. That may show that another Python suits them
/// better, and then the plan is made anew.
Result<> settle_packages(PlanRequest request, const Mirror& mirror, const Context& context,
                         Preview& preview) {
  TRY_SET(
      const auto python,
      settle_project(preview, install::destination_of(*preview.target, mirror), {}, true, context));
  if (!python) return {};
  request.wishes.python = python;
  const Release& release = preview.recommendation.plan->release;
  if (request.framework_choice == PlanRequest::Choice::none)
    request.wishes.framework = release.framework;
  request.wishes.lead_with(release.framework);
  request.framework_choice = PlanRequest::Choice::main;
  request.wishes.version = release.version;
  TRY_SET(preview, preview_setup(request, context.environment));
  TRY(context.confirm(go_ahead(
      {say("Take Python {}, for which more of the project's packages have wheels", *python)})));
  return settle_packages(request, mirror, context, preview);
}

/// Gives the group, if one was asked for.
Result<std::optional<os::GroupId>> check_sharing(const SetupRequest& request,
                                                 const install::Target& target,
                                                 Progress& progress) {
  if (request.module_folder) {
    TRY(install::check_module_file(
        install::module_file(*request.module_folder, target.manifest.name), target.prefix));
  }
  if (!request.group) return std::nullopt;
  TRY_SET(const os::GroupId group, os::find_group(*request.group));
  for (std::string inner = target.prefix; os::parent_path(inner) != inner;
       inner = os::parent_path(inner)) {
    if (os::may_enter(group, os::parent_path(inner))) continue;
    // An access list may still let them in.
    progress.note(
        say("The group {} may not enter {}. Choose a folder that it can reach with --prefix.",
            *request.group, os::parent_path(inner)));
    break;
  }
  return group;
}

/// Gives whether it trains. If it does not, finds the plans to try next.
Result<bool> prove_here(const Context& context, SetupOutcome& outcome) {
  Preview& preview = outcome.preview;
  const install::Target& target = *preview.target;
  const Plan& plan = target.manifest.plan;
  std::optional<prove::ImportsRequest> imports;
  if (preview.request.project)
    imports = imports_to_prove(*preview.request.project, *preview.project);
  TRY_SET(outcome.proof,
          prove_new_environment(target.python(), plan, folder_for_proof(target), imports, context));
  if (outcome.proof->passed()) return true;
  std::vector<Alternative>& next = preview.recommendation.alternatives;
  next = plan::plans_after(catalog::embedded(), preview.machine, plan,
                           preview.request.wishes.pairings);
  if (only_imports_failed(*outcome.proof)) next.clear();
  return false;
}

Result<bool> prove_where_it_will_run(const SetupRequest& request, const Survey& survey,
                                     const Context& context, SetupOutcome& outcome) {
  const Preview& preview = outcome.preview;
  const bool was_proven = preview.target->manifest.state == store::State::proven;
  if (!request.wants_proof) return was_proven;
  if (!request.cluster) return prove_here(context, outcome);
  PythonRequest python{{}, preview.target->python()};
  if (preview.request.project) python.project = preview.link.path;
  TRY_SET(outcome.cluster_proof, prove_on_nodes(*request.cluster, survey, python, context));
  return outcome.cluster_proof->passed || (was_proven && !outcome.cluster_proof->has_failed);
}

Result<> install_and_prove(const SetupRequest& request, const Survey& survey,
                           const Context& context, SetupOutcome& outcome) {
  Preview& preview = outcome.preview;
  const bool has_work = !preview.actions.empty();
  TRY_SET(const store::Home home, store::Home::find(context.environment));

  // Find out what could stop it, before asking.
  TRY_SET(const auto group, check_sharing(request, *preview.target, context.progress));
  TRY_SET(const Mirror mirror,
          choose_mirror(preview.bundle ? std::nullopt : request.mirror,
                        install::has_users_packages(*preview.target), context));
  std::string toolkit = preview.target->manifest.toolkit;
  if (has_work && preview.recommendation.plan->route == Route::system) {
    TRY_SET(toolkit, wait_for_toolkit(*preview.recommendation.plan, context, outcome.work_by_hand));
  }
  if (has_work) {
    TRY(home.check_writable());
    TRY(install::check_disk(*preview.target, preview.machine.system.free_disk));
    TRY(context.confirm(go_ahead()));
  }
  if (preview.project && !preview.request.lock && has(preview.actions, Action::install_packages))
    TRY(settle_packages(request.plan, mirror, context, preview));
  install::Target& target = *preview.target;

  // Take the folder for this run alone. Another run may have worked there while the question
  // waited.
  TRY_SET(const os::FileLock lock, home.lock(target.prefix));
  TRY_SET(target, look_again(home, preview));
  target.manifest.toolkit = toolkit;
  preview.extras = target.extras;

  // Install what is left, and tell Jupyter and conda of it.
  if (!has_work)
    context.progress.note(say("{} is installed already", target.manifest.name), Tone::success);
  TRY(install::install(home, target, mirror, context.environment, context.progress));
  const Project* project = preview.request.project.get();
  if (project != nullptr) TRY(install::link_project(home, target, preview.link));
  const bool wants_kernel = request.plan.wants_kernel ||
                            (project != nullptr && project->has_notebooks && !preview.request.lock);
  TRY_SET(outcome.tools,
          connect_to_tools(home, target, wants_kernel, has_work || request.is_agreed, context));

  if (request.module_folder) {
    outcome.module_file = install::module_file(*request.module_folder, target.manifest.name);
    TRY(install::add_module(home, target, outcome.module_file));
  }

  TRY_SET(const bool trains, prove_where_it_will_run(request, survey, context, outcome));
  TRY(install::record_proof(home, target, trains));
  // Last, since the proof has left Python's caches there, and the manifest is new.
  if (group) TRY(os::share_folder(target.prefix, *group));
  return install::open_to_group(home, target.prefix, context.environment);
}

}  // namespace

Result<SetupOutcome> set_up(SetupRequest request, const Context& context,
                            const std::function<void(const Preview&)>& on_preview) {
  SetupOutcome outcome;
  Preview& preview = outcome.preview;
  Survey survey;
  if (request.cluster) {
    TRY_SET(survey,
            survey_nodes(*request.cluster, request.plan.wishes.route != Route::cpu, context));
    request.plan.nodes = survey.kinds;
  }
  TRY_SET(preview, preview_setup(request.plan, context.environment));
  on_preview(preview);

  const os::StayAwake awake;
  if (goes_through_wsl(preview)) {
    outcome.ending =
        set_up_in_wsl(request.plan, request.wsl, preview, context, outcome.wsl.emplace());
  } else if (preview.target) {
    outcome.ending = install_and_prove(request, survey, context, outcome).map_error(with_advice);
    preview.recommendation.plan = preview.target->manifest.plan;
  } else if (preview.recommendation.plan) {
    outcome.ending = cannot_carry_out(*preview.recommendation.plan);
  }
  return outcome;
}

}  // namespace gpuready::jobs
