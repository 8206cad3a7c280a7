#include "install/bundle.hpp"

#include "cli/failure_notes.hpp"
#include "cli/mirror_choice.hpp"
#include "cli/proposal.hpp"
#include "cli/request.hpp"
#include "install/extras.hpp"
#include "model/record.hpp"
#include "plan/planner.hpp"
#include "ui/live_progress.hpp"

namespace gpuready::cli {
namespace {

/// A bundle is for another machine, so it takes packages for the oldest glibc that the plan allows.
std::optional<Version> oldest_glibc(const Proposal& proposal) {
  const Plan& plan = *proposal.planning.plan;
  if (plan.platform == WheelPlatform::windows) return std::nullopt;
  Snapshot old = proposal.machine;
  if (old.system.os == Os::windows) old.system.os = Os::wsl;
  old.system.glibc = Version{2, 17};
  const Wishes same{plan.tensorflow, plan.python, plan.route, std::nullopt, plan.cuda};
  return plan::make_plan(catalog::embedded(), old, same).plan ? old.system.glibc : Version{2, 28};
}

Result<> check_output(const std::string& file) {
  if (!os::is_folder(os::parent_path(file)))
    return bad_input(say("There is no folder {}.", os::parent_path(file)));
  if (os::is_taken(file) && !install::read_bundle(file)) {
    return bad_input(say("{} exists, and is not a bundle.", file),
                     say("Nothing was changed. Give another file with -o."));
  }
  return {};
}

Result<ExitCode> run_bundle(Context& context, const Options& options) {
  if (!options["--output"]) return bad_input(say("Say where the bundle goes, with -o FILE."));
  // A link stays one.
  const std::string file = os::real_path(os::absolute_path(*options["--output"]));
  TRY(check_output(file));
  TRY_SET(Proposal proposal, make_proposal(context, options));
  if (proposal.planning.plan && proposal.planning.plan->route == Route::wsl) {
    // What runs inside WSL2 is an ordinary Linux plan.
    proposal.machine.system.os = Os::wsl;
    proposal.planning =
        plan::make_plan(catalog::embedded(), proposal.machine, proposal.request.wishes);
  }
  add_to_json(proposal, context.json);
  if (!context.as_json) show_proposal(context.out, proposal, options);
  if (!proposal.planning.plan) return ExitCode::problem;
  if (!proposal.planning.plan->wheel_file.empty())
    return bad_input(say("A lock that was made with --wheel cannot be bundled."));

  install::Bundle bundle{
      file, proposal.request.lock.value_or(install::Lock()), oldest_glibc(proposal), {}};
  bundle.lock.plan = *proposal.planning.plan;
  TRY_SET(const Requirements extras,
          install::fit_to_plan(proposal.request.extras, bundle.lock.plan));
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  if (!context.as_json) context.out.blank();
  TRY(apply_mirror(context, options));
  ui::LiveProgress progress(context.talk, options.has("--verbose"));
  const Result<> made = install::make_bundle(home, bundle, extras, context.environment, progress);
  if (!made) return fail(with_cause(made.error()));

  std::uint64_t size = 0;
  for (const install::BundledFile& one : bundle.files) size += one.size;
  context.json.add("bundle", Value::object({{"file", file},
                                            {"bytes", size},
                                            {"glibc", bundle.glibc},
                                            {"files", record::write(bundle.files)}}));
  if (context.as_json) return ExitCode::done;
  context.out.blank();
  context.out.headline(say("The bundle is {}, of {}.", file, format_bytes(size)));
  context.out.paragraph(say("Copy it and gpuready to the other machine, and run there:"));
  context.out.verbatim(command_line(
      {"gpuready", "setup", "--from-bundle", os::file_name(file)},
      bundle.lock.plan.platform == WheelPlatform::windows ? Shell::cmd : Shell::posix));
  return ExitCode::done;
}

}  // namespace

Command bundle_command() {
  std::vector<Parameter> parameters = {{"-o,--output", "FILE", say("Write the bundle here")}};
  for (Parameter parameter : wish_parameters()) {
    if (has(words("name", "--prefix", "--wheel", "--from-bundle", "--distribution"),
            parameter.name))
      continue;
    if (parameter.name == "--jupyter") parameter.help = say("Add what a Jupyter kernel needs");
    if (has(words("--with", "-r,--requirement", "--jupyter", "--tensorrt"), parameter.name))
      parameter.excludes = {"--lock"};
    parameters.push_back(parameter);
  }
  append(parameters, {saved_machine_parameter(), mirror_parameter(), {"-y,--yes", "", {}}});
  return {{"bundle", say("Pack all that setup needs, for a machine without a network"), parameters},
          run_bundle};
}

}  // namespace gpuready::cli
