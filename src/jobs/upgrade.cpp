#include "jobs/upgrade.hpp"

#include "base/secrets.hpp"
#include "base/sha256.hpp"
#include "install/connections.hpp"
#include "install/group_access.hpp"
#include "install/kernel.hpp"
#include "install/project_link.hpp"
#include "install/relocation.hpp"
#include "install/transaction.hpp"
#include "jobs/failure_notes.hpp"
#include "jobs/mirrors.hpp"
#include "jobs/packages.hpp"
#include "jobs/projects.hpp"
#include "jobs/verify.hpp"
#include "os/awake.hpp"
#include "os/groups.hpp"
#include "plan/extras.hpp"
#include "plan/project_packages.hpp"
#include "repair/change.hpp"
#include "store/environment_swap.hpp"
#include "store/layout.hpp"
#include "store/package_graph.hpp"

namespace gpuready::jobs {
namespace {

/// The user's own lines, and the packages that they have installed with pip.
Result<Requirements> packages_to_carry(const store::Installation& old, const PlanRequest& request) {
  const store::PackageGraph graph(old.prefix, *old.manifest);
  const auto line_for = [](const store::InstalledPackage& package) {
    const std::string address = store::address_of(package);
    // Never by its name alone, which in the index may be a stranger's.
    return address.empty() || address.ends_with("/work") ? package.name
           : store::is_editable(package)                 ? "-e " + address
                                                         : package.name + " @ " + address;
  };
  Strings lines;
  for (const std::string& line : old.manifest->added) {
    const auto package = Requirement::parse(line.substr(0, line.find(" --hash")));
    const store::InstalledPackage* there = package ? graph.find(package->name) : nullptr;
    if (package) {
      // What has been uninstalled since stays away.
      if (there != nullptr)
        lines.push_back(package->url.empty() ? package->text : line_for(*there));
    } else if (contains(line, "***") && request.requirement_files.empty()) {
      return bad_input(say("{} needs a secret, which gpuready has not kept.", line),
                       say("Give the requirements file again with -r."));
    } else if (!contains(line, "***") && !line.starts_with("-c ") && !line.starts_with("-e ")) {
      lines.push_back(line);
    }
  }
  for (const store::InstalledPackage& package : graph.unrecorded())
    lines.push_back(line_for(package));
  return Requirements::of(lines);
}

/// The environment keeps each of its frameworks, and its main one unless --framework names another.
void keep_frameworks(const Plan& before, PlanRequest& request) {
  using Choice = PlanRequest::Choice;
  Wishes& wishes = request.wishes;
  if (request.framework_choice == Choice::none) wishes.framework = before.release.framework;
  if (request.framework_choice == Choice::named) wishes.lead_with(before.release.framework);
  request.framework_choice = Choice::main;
  for (const Release& one : before.releases()) {
    if (one.framework != wishes.framework) wishes.other(one.framework);
  }
}

bool is_same_plan(const Plan& a, const Plan& b) {
  return a.pairing() == b.pairing() && a.others == b.others && a.bridge == b.bridge &&
         a.route == b.route && a.cuda == b.cuda && a.cudnn == b.cudnn && a.pins == b.pins &&
         a.compiles_ptx == b.compiles_ptx && a.memory_growth == b.memory_growth &&
         a.left_out == b.left_out;
}

Result<> install_and_prove_beside(const store::Home& home, const Mirror& mirror,
                                  install::Target& target, UpgradeOutcome& outcome,
                                  const Context& context) {
  const Preview& preview = outcome.preview;
  TRY(install::install(home, target, mirror, context.environment, context.progress));
  std::optional<prove::ImportsRequest> imports;
  if (preview.project) {
    TRY(install::link_project(home, target, preview.link));
    imports = imports_to_prove(*preview.request.project, *preview.project);
  }
  TRY_SET(outcome.proof, prove_new_environment(target.python(), target.manifest.plan,
                                               os::system_temporary_folder(), imports, context));
  return outcome.proof->passed() ? Result<>() : fail(say("The new environment failed its proof."));
}

Result<> take_old_place(const store::Home& home, const store::SwapPlaces& places,
                        install::Target& target, repair::Change& change, const Context& context) {
  TRY(as_task(context.progress, say("Put it in the place of the old one"), [&]() -> Result<> {
    TRY(install::prepare_for_move(places.staged, places.prefix));
    target.manifest.prefix = places.prefix;
    target.manifest.state = store::State::proven;
    TRY(store::save_manifest(places.staged, target.manifest));
    if (const auto group = os::group_sharing(places.prefix))
      TRY(os::share_folder(places.staged, *group));
    TRY(install::open_to_group(home, places.staged, context.environment));
    return store::swap_in(home, places);
  }));
  target.prefix = places.prefix;
  for (const std::string& kernel :
       install::connections_of(home, target.manifest.name, target.prefix).kernels)
    TRY(change.save_settings(repair::SeenFile::at(os::join_path(kernel, "kernel.json")),
                             install::kernel_text(kernel, target)));
  return check_import(target.python(), target.manifest, context);
}

}  // namespace

Result<UpgradeOutcome> upgrade(const UpgradeRequest& request, const Context& context,
                               const std::function<void(const UpgradeOutcome&)>& on_preview) {
  TRY_SET(const store::Home home, store::Home::find(context.environment));
  UpgradeOutcome outcome;
  TRY_SET(outcome.old, require_environment(request.plan.name, context.environment));
  const store::Manifest& before = *outcome.old.manifest;
  const std::string& prefix = outcome.old.prefix;

  // Plan as for a new environment, with all that this one has been given.
  PlanRequest wanted = request.plan;
  TRY_SET(wanted.carried, packages_to_carry(outcome.old, wanted));
  if (before.project && !wanted.project) wanted.project = before.project->path;
  keep_frameworks(before.plan, wanted);
  // Without a project, only the bridge remembers what the code was written for.
  if (const auto& bridge = before.plan.bridge; bridge && !wanted.project &&
                                               !wanted.wishes.version &&
                                               wanted.wishes.framework == Framework::tensorflow) {
    wanted.wishes.version = bridge->tensorflow;
    if (wanted.wishes.bridge_mode != BridgeMode::off) wanted.wishes.bridge_mode = BridgeMode::on;
    if (bridge->keras) wanted.carried->add(Requirements::of({"keras==" + bridge->keras->str()}));
  }
  Preview& preview = outcome.preview;
  TRY_SET(preview, preview_for_any_place(wanted, context.environment));
  const std::optional<Plan> plan = preview.recommendation.plan;
  // As on a cluster's login node, or a laptop whose GPU is switched off.
  if (before.plan.uses_cuda() && main_gpu(preview.machine) == nullptr && !wanted.machine.gpu &&
      !wanted.wishes.route) {
    return fail(
        say("{} is for a GPU, and this machine shows none.", before.name),
        say("Nothing was changed. On a cluster, make a new one with gpuready setup --slurm. "
            "To give up the GPU, add --route cpu."));
  }
  outcome.is_current = plan && is_same_plan(*plan, before.plan) && wanted.packages.empty() &&
                       wanted.requirement_files.empty();
  on_preview(outcome);
  if (!plan || outcome.is_current) return outcome;
  if (plan->needs_work_by_hand() || plan->platform != before.plan.platform)
    return fail(say("Nothing was changed: that plan cannot take this environment's place."),
                say("Make another with: gpuready setup"));

  TRY_SET(const std::string staged, install::place_beside(prefix));
  install::Target target{staged, {}};
  target.is_replacement = true;
  target.manifest.name = before.name;
  target.manifest.plan = *plan;
  target.manifest.cache = before.cache;
  target.manifest.prefix = staged;
  target.added = preview.request.extras;
  target.extras = preview.extras;
  TRY(plan::choose_companions(*plan, target.added));
  TRY(install::check_disk(target, os::volume_of(prefix).value_or(os::Volume()).free_bytes));
  TRY_SET(const Mirror mirror,
          choose_mirror(request.mirror, install::has_users_packages(target), context));
  const std::vector<Message> summary = {
      say("Replace {} in {} with {}", summary_of(before.plan), before.name, summary_of(*plan))};
  TRY(context.confirm(go_ahead(summary)));

  const os::StayAwake awake;
  preview.request.extras = target.added;
  if (preview.project) {
    preview.project->other_pythons.clear();
    TRY(settle_project(preview, install::destination_of(target, mirror), {}, true, context)
            .map_error(with_cause));
  }
  TRY_SET(target.extras, plan::fit_to_plan(all_extras(preview), target.manifest.plan));
  TRY_SET(const os::FileLock lock, home.lock(prefix));
  const std::string mark =
      sha256(prefix + std::to_string(std::chrono::system_clock::now().time_since_epoch().count()))
          .substr(0, 8);
  const Result<> done =
      repair::Change::make(home, "upgrade", summary, [&](repair::Change& change) -> Result<> {
        TRY(change.expect_environment(prefix, staged, mark));
        TRY(os::write_file(os::join_path(staged, layout::upgrade_mark), mark));
        TRY(install_and_prove_beside(home, mirror, target, outcome, context));
        return take_old_place(home, store::swap_places(prefix, staged, mark), target, change,
                              context);
      });
  if (!outcome.proof || outcome.proof->passed()) TRY(done.map_error(with_cause));
  if (done && preview.project) TRY(home.remember_project(preview.link.path, prefix));
  preview.target = target;
  return outcome;
}

}  // namespace gpuready::jobs
