#include "jobs/packages.hpp"

#include "base/lists.hpp"
#include "base/secrets.hpp"
#include "install/group_access.hpp"
#include "install/libraries.hpp"
#include "install/package_addition.hpp"
#include "install/pip_constraints.hpp"
#include "jobs/failure_notes.hpp"
#include "jobs/mirrors.hpp"
#include "jobs/plan_request.hpp"
#include "jobs/python_choice.hpp"
#include "plan/extras.hpp"
#include "plan/project_packages.hpp"
#include "plan/sharing.hpp"
#include "repair/package_swap.hpp"
#include "store/layout.hpp"
#include "store/lock_file.hpp"
#include "store/package_graph.hpp"

namespace gpuready::jobs {
namespace {

std::string pin_of(const store::InstalledPackage& package) {
  return package.name + "==" + package.version;
}

std::vector<Message> summary_of(const PackagesOutcome& outcome) {
  std::vector<Message> lines;
  if (!outcome.installed.empty())
    lines.push_back(say("Install {} in {}", join(outcome.installed, ", "), outcome.name));
  if (!outcome.removed.empty())
    lines.push_back(say("Remove {} from {}", join(outcome.removed, ", "), outcome.name));
  return lines;
}

/// The chosen environment, locked for this run.
struct OpenEnvironment {
  store::Home home;
  os::FileLock lock;
  install::Target target;
};

Result<OpenEnvironment> open_environment(const PackagesRequest& request, const Context& context) {
  TRY_SET(const store::Installation chosen, require_environment(request.name, context.environment));
  TRY_SET(const store::Home home, store::Home::find(context.environment));
  TRY_SET(const os::FileLock lock, home.lock(chosen.prefix));
  TRY_SET(const auto manifest, store::load_manifest(chosen.prefix));
  install::Target target{chosen.prefix, manifest.value_or(*chosen.manifest), true};
  for (const Release& one : target.manifest.plan.releases())
    append(target.manifest.plan.advised, catalog::embedded(one.framework).advised_for(one.version));
  return OpenEnvironment{home, lock, target};
}

/// `stage` puts the new files into the folder that it is given.
Result<> change_packages(OpenEnvironment& open, const char* command, const PackagesOutcome& outcome,
                         const std::vector<store::InstalledPackage>& old,
                         const std::function<Result<>(const std::string&)>& stage,
                         const Context& context) {
  install::Target& target = open.target;
  const std::string& prefix = target.prefix;
  TRY(context.confirm(go_ahead(summary_of(outcome))));
  TRY(repair::Change::make(
      open.home, command, summary_of(outcome), [&](repair::Change& change) -> Result<> {
        TRY(as_task(context.progress, say("Change the packages"), [&]() -> Result<> {
          TRY_SET(const std::string folder, change.folder_in(prefix));
          const std::string staged = os::join_path(folder, "new");
          TRY(stage(staged));
          TRY(repair::swap_packages(change, prefix, staged, old));
          // Another framework may have brought other libraries, or a compiler.
          if (store::Manifest& manifest = target.manifest;
              !manifest.plan.libraries.empty() && !manifest.plan.others.empty()) {
            TRY_SET(manifest.libraries,
                    install::find_libraries(prefix, manifest.plan, manifest.toolkit));
            TRY(install::link_compiler(prefix, manifest.plan, manifest.toolkit));
          }
          TRY_SET(const Lock lock, store::lock_environment(prefix, target.manifest));
          TRY(change.write(prefix, os::join_path(prefix, layout::lock),
                           to_json_text(to_json(lock))));
          return change.write(prefix, os::join_path(prefix, layout::manifest),
                              store::text_of(target.manifest));
        }));
        return check_import(target.python(), target.manifest, context);
      }));
  // An environment of 0.1.0 has none yet.
  TRY(install::write_pip_constraints(prefix, target.manifest.plan));
  return install::open_to_group(open.home, prefix, context.environment);
}

/// Plans the frameworks that `asked` needs and the environment lacks.
Result<> add_frameworks_for(const Requirements& asked, const PackagesRequest& request, Plan& plan,
                            const Context& context) {
  Wishes wishes;
  wishes.framework = plan.release.framework;
  plan::add_wishes_of(asked, wishes);
  std::erase_if(wishes.others,
                [&](const OtherWish& one) { return plan.release_of(one.framework).has_value(); });
  if (wishes.others.empty()) return {};
  TRY_SET(const Snapshot machine,
          inspect::read_machine(catalog::embedded(), request.machine, context.environment));
  Recommendation found{plan, {}, {}, {}};
  found.plan->other_pythons.clear();
  TRY(plan::add_frameworks(catalog::embedded(), machine, wishes.others, nullptr, found));
  for (const Message& reason : found.reasons) context.progress.note(reason, Tone::information);
  for (const Message& warning : found.warnings) context.progress.note(warning);
  plan = *found.plan;
  return {};
}

Result<> check_import_of(Framework framework, const std::string& python, const Context& context) {
  return as_task(
      context.progress, say("Check that {} still imports", title_of(framework)), [&]() -> Result<> {
        // From an empty folder, so that no file of the user's stands in for a module.
        TRY_SET(const auto folder, os::TemporaryFolder::make(os::system_temporary_folder()));
        const auto on_tick = [&] {
          context.progress.tick(std::nullopt);
          return true;
        };
        TRY_SET(const os::Outcome outcome,
                os::run({{python, "-c", "import " + std::string(module_of(framework))},
                         context.environment,
                         folder.path(),
                         std::chrono::minutes(10)},
                        {{}, on_tick}));
        if (outcome.exit.succeeded()) return {};
        return fail(say("With that change, {} cannot be imported.", title_of(framework)), {},
                    last_lines(outcome.transcript, 8));
      });
}

}  // namespace

Result<> check_import(const std::string& python, const store::Manifest& manifest,
                      const Context& context) {
  for (const Release& one : manifest.plan.releases())
    TRY(check_import_of(one.framework, python, context));
  return {};
}

Result<PackagesOutcome> add_packages(const PackagesRequest& request, const Context& context) {
  PlanRequest given;
  given.packages = request.packages;
  given.requirement_files = request.requirement_files;
  TRY_SET(Requirements asked, read_extras(given, context.environment));
  TRY_SET(OpenEnvironment open, open_environment(request, context));
  install::Target& target = open.target;
  const Plan& plan = target.manifest.plan;
  if (plan.bridge && std::ranges::any_of(asked.packages, [](const Requirement& one) {
        return one.name == "keras";
      }))
    return fail(say("Keras comes from the bridge: {}.", describe(*plan.bridge)),
                say("Nothing was changed. To get another: gpuready upgrade --with keras==VERSION"));
  TRY(plan::choose_companions(plan, asked));
  const Strings old_pins = plan.pins;
  TRY(add_frameworks_for(asked, request, target.manifest.plan, context));
  Strings new_pins = plan.pins;
  std::erase_if(new_pins, [&](const std::string& pin) { return has(old_pins, pin); });
  target.extras = asked;
  TRY_SET(const Mirror mirror, choose_mirror(request.mirror, true, context));
  TRY(store::make_cache(open.home, target.manifest.cache));
  TRY_SET(auto session,
          installers::Session::open(open.home, install::destination_of(target, mirror),
                                    context.environment, context.progress));
  TRY_SET(auto addition, install::PackageAddition::open(session, target));

  Plan fitted = target.manifest.plan;
  const auto extras = plan::fit_to_plan(asked, fitted);
  for (const Release& one : plan.releases()) {
    if (!extras && !plan::lines_for(one.framework, asked).empty())
      return fail(extras.error().message,
                  say("Nothing was changed. To get another {}: gpuready upgrade {} VERSION",
                      title_of(one.framework), option_of(one.framework)));
  }
  if (!extras) return fail(addition.with_fitting_versions(extras.error()));
  target.manifest.plan = fitted;
  target.extras = *extras;
  for (const Message& note : extras->notes) context.progress.note(note);
  TRY_SET(const Strings chosen, as_task(context.progress, say("Choose versions that fit"), [&] {
                                  return addition.choose(new_pins);
                                }).map_error(with_cause));

  const Strings noted = target.manifest.added;
  store::note_lines(target.extras, target.manifest.extras);
  store::note_lines(target.extras, target.manifest.added);
  PackagesOutcome outcome{target.manifest.name, {}, {}};
  if (chosen.empty() && noted == target.manifest.added && new_pins.empty()) return outcome;
  if (chosen.empty()) {
    // They came with something else, and from now on they stay when that goes.
    const auto note = [&](repair::Change& change) {
      return change.write(target.prefix, os::join_path(target.prefix, layout::manifest),
                          store::text_of(target.manifest));
    };
    TRY(repair::Change::make(
        open.home, "add",
        {say("Install {} in {}", join(target.extras.lines(), ", "), outcome.name)}, note));
    return install::open_to_group(open.home, target.prefix, context.environment).map([&] {
      return outcome;
    });
  }
  std::vector<store::InstalledPackage> old;
  const store::PackageGraph graph(target.prefix, target.manifest);
  for (const std::string& line : chosen) {
    outcome.installed.push_back(hide_secrets(line));
    if (const store::InstalledPackage* there = graph.find(package_name(line)))
      outcome.removed.push_back(pin_of(old.emplace_back(*there)));
  }
  TRY(change_packages(
          open, "add", outcome, old,
          [&](const std::string& folder) { return addition.stage(chosen, folder); }, context)
          .map_error(with_cause));
  return outcome;
}

Result<PackagesOutcome> remove_packages(const PackagesRequest& request, const Context& context) {
  TRY_SET(OpenEnvironment open, open_environment(request, context));
  store::Manifest& manifest = open.target.manifest;
  Strings names;
  for (const std::string& word : request.packages) {
    for (const std::string_view one : split(word, ',')) names.push_back(package_name(trim(one)));
  }
  for (std::string& name : names) {
    const auto framework = is_part_of_framework(name) ? std::nullopt : framework_of(name);
    const auto release = framework ? manifest.plan.release_of(*framework) : std::nullopt;
    if (!release || release == manifest.plan.release) continue;
    name = release->package;
    plan::drop_framework(*framework, manifest.plan);
  }
  const store::PackageGraph graph(open.target.prefix, manifest);
  for (const std::string& name : names) {
    const store::InstalledPackage* package = graph.find(name);
    if (package == nullptr)
      return bad_input(say("{} is not installed in {}.", name, manifest.name));
    Strings needers = graph.needers_of(name);
    std::erase_if(needers, [&](const std::string& one) { return has(names, one); });
    if (graph.is_basic(*package)) needers = {manifest.plan.release.title()};
    if (!needers.empty())
      return fail(say("{} is needed by {}.", name, listed(needers)), say("Nothing was changed."));
  }
  const std::vector<store::InstalledPackage> old = graph.with_orphans(names);
  PackagesOutcome outcome{manifest.name, {}, {}};
  for (const store::InstalledPackage& package : old) outcome.removed.push_back(pin_of(package));
  const auto is_gone = [&](const std::string& line) {
    return has(names, Requirement::parse(line).value_or(Requirement()).name);
  };
  std::erase_if(manifest.extras, is_gone);
  std::erase_if(manifest.added, is_gone);
  TRY(change_packages(
      open, "remove", outcome, old, [](const std::string&) { return Result<>(); }, context));
  return outcome;
}

}  // namespace gpuready::jobs
