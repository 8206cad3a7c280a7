#include "jobs/fleet.hpp"

#include "cli/parameters.hpp"
#include "cli/plan_parameters.hpp"
#include "cli/slurm_parameters.hpp"
#include "cli/summary_output.hpp"
#include "install/bundle.hpp"
#include "model/machine_kinds.hpp"
#include "store/lock_file.hpp"

namespace gpuready::cli {
namespace {

/// Those of `setup` that a check has no use for.
std::vector<Parameter> parameters_of_setup_alone() {
  std::vector<Parameter> parameters = setup_command().usage.parameters;
  std::erase_if(parameters, [](const Parameter& one) {
    return has(words("name", "--framework", "--slurm", "--wait", "--gpus", "--time-limit", "--yes",
                     "--os", "--distribution"),
               one.long_name());
  });

  return parameters;
}

Result<> check_fleet_options(const std::string& action, const Options& options) {
  Strings unfit = {"--python", "--native", "--require-gpu"};
  if (action != "setup") {
    unfit.clear();
    for (const Parameter& one : parameters_of_setup_alone()) unfit.push_back(one.long_name());
  }
  for (const std::string& option : unfit) {
    if (options.has(option))
      return bad_input(say("{} cannot be used with {}.", option, "fleet " + action));
  }
  for (const char* option : {"--limit", "--check"}) {
    if (options.has(option) && !options.has("--inventory"))
      return bad_input(say("{} goes with {}.", option, "--inventory"));
  }
  if (options.has("--slurm")) {
    for (const char* option : {"--for", "--driver"}) {
      if (options.has(option))
        return bad_input(say("{} cannot be used with {}.", option, "--slurm"));
    }
    if (options.has("--no-proof") && options.has("--output"))
      return bad_input(say("{} cannot be used with {}.", "--no-proof", "--output"));
  } else if (!options.has("--inventory")) {
    return bad_input(
        say("Say which machines, with --slurm or --inventory FILE."),
        say("To sum up reports that you have collected: gpuready doctor --from FOLDER"));
  }
  return check_summary_files(options);
}

/// The words for `setup` on each host. A mistake in them is found here, and not on every host.
Result<jobs::HostSetup> read_host_setup(const Context& context, const Options& options) {
  TRY(read_plan_request(context, options));
  jobs::HostSetup setup{options.words("name")};
  if (const Text framework = options["--framework"])
    setup.arguments.push_back("--framework=" + *framework);
  for (const Parameter& parameter : parameters_of_setup_alone()) {
    const std::string option = parameter.long_name();
    if (!options.has(option) || has(words("--from-bundle", "--lock"), option)) continue;
    if (has(words("--project", "--requirement", "--wheel"), option)) {
      return bad_input(
          say("The hosts do not have the files of {}.", option),
          say("Set it up on one machine and give its gpuready.lock with --lock, or make "
              "a bundle and give it with --from-bundle."));
    }
    if (parameter.kind.empty()) setup.arguments.push_back(option);
    for (const std::string& value : options.words(option))
      setup.arguments.push_back(std::string(option).append("=").append(value));
  }
  if (const Text bundle = options["--from-bundle"]) {
    TRY(install::read_bundle(*bundle));
    setup.bundle = os::absolute_path(*bundle);
  }
  if (const Text lock = options["--lock"]) {
    TRY(store::load_lock(*lock));
    setup.lock = os::absolute_path(*lock);
  }
  return setup;
}

void show_changes(const ui::Console& console, const FleetSummary& summary, bool only_checks) {
  Strings changed;
  for (const MachineSummary& machine : summary.machines) {
    if (machine.is_changed == true) changed.push_back(machine.host);
  }
  const Message hosts = some_hosts(changed, 10);
  if (only_checks) {
    console.paragraph(changed.empty()
                          ? say("Nothing was changed.")
                          : say("Nothing was changed. Without --check it would change {}.", hosts));
  } else {
    console.paragraph(changed.empty() ? say("No environment was changed.")
                                      : say("Changed: {}", hosts));
  }
  console.blank();
}

/// The fixes are for one machine at a time, so this says how to reach them all.
void show_way_on(const ui::Console& console, const Options& options, const FleetSummary& summary) {
  const auto lacks_framework = [](const CauseGroup& group) {
    return has(words("python-missing", "tensorflow-not-installed", "framework-not-installed"),
               group.id);
  };
  const auto runs_gpuready = [](const CauseGroup& group) {
    return std::ranges::any_of(group.fix.commands,
                               [](const Strings& one) { return one.front() == "gpuready"; });
  };

  if (std::ranges::any_of(summary.groups, lacks_framework)) {
    console.blank();
    console.paragraph(say("To set them all up, or to check only their GPUs:"));
    console.command(for_same_machines({"gpuready", "fleet", "setup"}, options));
    console.command(for_same_machines({"gpuready", "fleet", "check", "--native"}, options));
  } else if (options.has("--inventory") && std::ranges::any_of(summary.groups, runs_gpuready)) {
    console.blank();
    console.paragraph(say("On each host, gpuready is in the folder {}.", "~/.local/opt/gpuready"));
  }
}

Result<ExitCode> run_fleet_role(Context& context, const Options& options) {
  if (!options["name"])
    return bad_input(say("Say into which folder."), say("For example: gpuready fleet role roles"));
  TRY_SET(const std::string role, fleet::write_role(os::absolute_path(*options["name"])));
  context.json.add("role", role);
  if (!context.as_json) context.out.paragraph(say("Wrote {}.", role));
  return ExitCode::done;
}

Result<ExitCode> run_fleet(Context& context, const Options& options) {
  const std::string action = options["action"].value_or("");
  if (action == "role") return run_fleet_role(context, options);
  if (!has(words("check", "setup", "verify"), action))
    return bad_input(say("Say check, setup or verify after fleet."),
                     say("See: {} --help", "gpuready fleet"));
  TRY(check_fleet_options(action, options));
  TRY_SET(const auto cluster, read_cluster_request(options));
  if (cluster && action == "setup") return setup_command().run(context, options);

  jobs::FleetRequest request{{{}, !options.has("--native")}, options.has("--require-gpu")};
  request.report.proof = action == "verify" ? jobs::ProofDepth::full : jobs::ProofDepth::native;
  TRY_SET(request.report.python, read_python_request(options));
  if (options["name"]) TRY(store::check_name(*options["name"]));
  TRY_SET(request.time_limit, read_seconds(options, "--time-limit"));
  std::optional<jobs::HostSetup> setup;
  if (action == "setup") {
    TRY_SET(setup, read_host_setup(context, options));
  }
  const fleet::AnsibleWishes ansible{options["--inventory"].value_or(""),
                                     options["--limit"].value_or(""), options.has("--check")};
  TRY_SET(const FleetSummary summary,
          cluster ? jobs::check_through_slurm(request, cluster->slurm, *context.job)
                  : jobs::work_through_ansible(request, setup, ansible, *context.job));
  if (!context.as_json) context.talk.blank();
  if (setup && !context.as_json) show_changes(context.out, summary, ansible.only_checks);
  TRY_SET(const ExitCode code, finish_with_summary(context, options, summary));
  if (!context.as_json) show_way_on(context.out, options, summary);
  return code;
}

}  // namespace

Command fleet_command() {
  std::vector<Parameter> parameters = {
      {"action", "check|setup|verify|role",
       say("check is doctor with each GPU's own checks, and verify trains; role writes the Ansible "
           "role into the folder NAME")}};
  append(parameters, python_parameters());
  append(parameters,
         slurm_parameters(say("The nodes with GPUs of a Slurm cluster, or those of this job"), {}));
  append(parameters,
         {{"--inventory", "FILE", say("The hosts of this Ansible inventory"), {"--slurm"}},
          {"--limit", "PATTERN", say("Only those hosts that match, as for Ansible")},
          {"--check", "", say("Ansible's check mode: change nothing on any host")},
          summary_file_parameter(),
          framework_parameter(),
          {"--native",
           "",
           say("Check only the driver, the GPUs, cuBLAS and cuDNN; needs no Python"),
           {"name", "--python", "--framework"}},
          {"--require-gpu", "", say("Count a machine without a GPU as a fault")},
          yes_parameter()});
  for (Parameter one : parameters_of_setup_alone()) {
    one.help = say("For setup. {}", one.help);
    parameters.push_back(one);
  }
  return {
      {"fleet", say("Check, set up or prove many machines, through Slurm or Ansible"), parameters},
      run_fleet};
}

}  // namespace gpuready::cli
