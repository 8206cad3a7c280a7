#include "cli/parameters.hpp"
#include "cli/plan_parameters.hpp"
#include "cli/preview_view.hpp"
#include "cli/slurm_parameters.hpp"
#include "cli/summary_output.hpp"
#include "cli/wsl_view.hpp"
#include "install/activation.hpp"
#include "install/kernel.hpp"
#include "model/jupyter.hpp"
#include "store/layout.hpp"
#include "ui/fleet_view.hpp"
#include "ui/plan_view.hpp"
#include "ui/proof_view.hpp"

namespace gpuready::cli {
namespace {

Value environment_json(const install::Target& target, Shell shell) {
  return Value::object({{"name", target.manifest.name},
                        {"prefix", target.prefix},
                        {"python", target.python()},
                        {"state", name_of(target.manifest.state)},
                        {"lock", os::join_path(target.prefix, layout::lock)},
                        {"activate", install::activation_command(target.prefix, shell)}});
}

/// The failed environment is kept, so the next goes beside it.
Strings next_setup(const jobs::Preview& preview, const Options& options) {
  Strings command = command_for_same_machine("setup", options);
  if (options["--prefix"]) append(command, {"--prefix", prefix_beside(preview.target->prefix)});
  append(command, words_for_extras(preview, options));
  return command;
}

Strings setup_again(const std::string& name, const Options& options) {
  Strings again = {"gpuready", "setup", name};
  if (options["--project"]) append(again, {"--project", *options["--project"]});
  return again;
}

void show_what_next(const ui::Console& console, const jobs::Preview& preview,
                    const Options& options) {
  const std::string& name = preview.target->manifest.name;
  console.blank();
  console.paragraph(say(
      "The environment {} is kept, marked as unproven. To check it again, or to remove it:", name));
  console.command(setup_again(name, options));
  console.command({"gpuready", "remove", name});
  ui::show_alternatives(console, say("The next plans to try:"), preview.recommendation.alternatives,
                        next_setup(preview, options));
}

void show_module(const ui::Console& console, const jobs::SetupOutcome& outcome) {
  if (outcome.module_file.empty()) return;
  console.paragraph(say("To load it with Lmod:"));
  console.command({"module", "use", os::parent_path(outcome.module_file)});
  console.command({"module", "load", outcome.preview.target->manifest.name});
}

void show_how_to_use(const ui::Console& console, const jobs::SetupOutcome& outcome) {
  const install::Target& target = *outcome.preview.target;
  const jobs::OtherTools& tools = *outcome.tools;
  console.blank();
  console.paragraph(say("To run a script, and to add a package:"));
  for (const Strings& rest : {Strings{"run", "train.py"}, Strings{"add", "pandas"}}) {
    Strings command = {"gpuready", rest[0], rest[1]};
    if (!target.manifest.project)
      command.insert(command.begin() + 2, {"--env", target.manifest.name});
    console.command(command);
  }
  console.paragraph(
      say("Its own pip keeps to the versions that {} needs. To lift that: pip config --site unset "
          "install.constraint",
          title_of(target.manifest.plan.release.framework)));
  console.paragraph(
      say("In PyCharm, VS Code or a script, use this Python. It needs no activation:"));
  console.verbatim(target.python());
  console.row(ui::Mark::none, to_message("PyCharm"),
              say("Settings > Python Interpreter > Add Interpreter > Add Local Interpreter > "
                  "Select existing"));
  console.row(ui::Mark::none, to_message("VS Code"),
              say("Ctrl+Shift+P > Python: Select Interpreter > Enter interpreter path"));
  console.row(ui::Mark::none, to_message("Jupyter"),
              tools.kernel_folder.empty()
                  ? say("Run setup again with --jupyter to get a kernel")
                  : say("Kernel > Change Kernel > {}", install::kernel_title(target)));
  console.paragraph(say("To make it the \"python\" of this terminal:"));
  if (console.shell() == Shell::powershell)
    console.verbatim("Set-ExecutionPolicy -Scope Process RemoteSigned");
  console.verbatim(install::activation_command(target.prefix, console.shell()));
  if (!tools.activations.empty()) console.paragraph(say("Or, as a conda environment:"));
  for (const Strings& command : tools.activations) console.command(command);
  for (const Message& note : tools.conda_notes) console.item(ui::Mark::bullet, note);
  show_module(console, outcome);
  console.paragraph(say("To make the same environment elsewhere, give setup --lock this file:"));
  console.verbatim(os::join_path(target.prefix, layout::lock));
}

void add_tools_to_json(const jobs::OtherTools& tools, const install::Target& target, Value& json) {
  const Value kernel = Value::object({{"name", kernel_name(tools.kernel_folder)},
                                      {"display_name", install::kernel_title(target)},
                                      {"folder", tools.kernel_folder}});
  json.add("kernel", tools.kernel_folder.empty() ? Value() : kernel);
  const Value conda = Value::object({{"activate", tools.activations},
                                     {"links", tools.conda_links},
                                     {"notes", tools.conda_notes}});
  json.add("conda", tools.activations.empty() ? Value() : conda);
}

void show_without_proof(const ui::Console& console, const Options& options,
                        const jobs::SetupOutcome& outcome) {
  const store::Manifest& manifest = outcome.preview.target->manifest;
  console.blank();
  console.headline(say("{} is installed. The proof was left out.", manifest.name));
  console.paragraph(say("To prove it, where it will run:"));
  console.command(options.has("--slurm")
                      ? for_same_machines({"gpuready", "fleet", "verify", manifest.name}, options)
                      : Strings{"gpuready", "verify", manifest.name});
  show_how_to_use(console, outcome);
}

void show_cluster_proof(const ui::Console& console, const Options& options,
                        const jobs::SetupOutcome& outcome) {
  const install::Target& target = *outcome.preview.target;
  const auto& [summary, passed, has_failed, to_avoid] = *outcome.cluster_proof;
  const Plan& plan = target.manifest.plan;
  console.blank();
  console.headline(
      passed ? say("{} trains on each kind of node that it was planned for.", plan.release.title())
             : say("{} is installed, but not proved on each kind of node.", plan.release.title()));
  ui::show_machines(console, summary, options.has("--verbose"));
  console.blank();
  if (!passed) {
    console.paragraph(say("The environment {} is kept. To check it again, or to remove it:",
                          target.manifest.name));
    console.command(for_same_machines(setup_again(target.manifest.name, options), options));
    console.command({"gpuready", "remove", target.manifest.name});
    return;
  }
  console.paragraph(say("Its Python needs no activation and no CUDA module. To run a script:"));
  Strings job = {"srun"};
  if (!options["--slurm"]->empty()) append(job, {"--partition", *options["--slurm"]});
  if (plan.uses_cuda()) append(job, {"--gres", "gpu:1"});
  if (!to_avoid.empty()) append(job, {"--exclude", join(to_avoid, ",")});
  append(job, {target.python(), "train.py"});
  console.command(job);
  show_module(console, outcome);
}

/// For an environment that was proved on other machines, or not at all.
Result<ExitCode> show_setup_for_elsewhere(Context& context, const Options& options,
                                          const jobs::SetupOutcome& outcome) {
  context.json.add("environment", environment_json(*outcome.preview.target, context.out.shell()));
  if (!outcome.cluster_proof) {
    add_to_json(Proof(), context.json);
    if (!context.as_json) show_without_proof(context.out, options, outcome);
    return ExitCode::done;
  }
  const auto& [summary, passed, has_failed, to_avoid] = *outcome.cluster_proof;
  const Verdict planned =
      outcome.preview.target->manifest.plan.uses_cuda() ? Verdict::gpu : Verdict::cpu_only;
  const Verdict failed = has_failed ? Verdict::broken : Verdict::unknown;
  context.json.add("verdict", name_of(passed ? planned : failed));
  add_to_json(summary, context.json);
  if (!context.as_json) show_cluster_proof(context.out, options, outcome);
  TRY(write_summary_files(context, options, summary));
  // A researcher needs the environment; an administrator, every node.
  return passed && (options.command == "setup" || summary.passed()) ? ExitCode::done
                                                                    : ExitCode::problem;
}

Result<ExitCode> show_setup(Context& context, const Options& options,
                            const jobs::SetupOutcome& outcome) {
  const jobs::Preview& preview = outcome.preview;

  if (!outcome.work_by_hand.empty()) context.json.add("by_hand", outcome.work_by_hand);
  if (outcome.tools) add_tools_to_json(*outcome.tools, *preview.target, context.json);
  add_to_json(preview, context.json);
  TRY(outcome.ending);
  if (!outcome.tools) return ExitCode::problem;
  if (!outcome.module_file.empty()) context.json.add("module", outcome.module_file);
  if (!outcome.proof) return show_setup_for_elsewhere(context, options, outcome);

  Proof proof = *outcome.proof;
  if (!proof.passed() && !only_imports_failed(proof)) {
    Fix& fix = proof.findings.front().fix;
    fix = {say("Try the next plan."), {}};
    for (const Alternative& next : preview.recommendation.alternatives)
      append(fix.commands.emplace_back(next_setup(preview, options)), next.arguments);
  }
  context.json.add("environment", environment_json(*preview.target, context.out.shell()));
  add_to_json(proof, context.json);
  if (!context.as_json) {
    context.out.blank();
    ui::show_proof(context.out, proof);
    if (proof.passed() || only_imports_failed(proof)) {
      ui::show_proof_fixes(context.out, proof);
      show_how_to_use(context.out, outcome);
    } else {
      for (const Message& note : outcome.tools->conda_notes)
        context.out.item(ui::Mark::bullet, note);
      show_what_next(context.out, preview, options);
    }
  }
  return proof.passed() ? ExitCode::done : ExitCode::problem;
}

Result<ExitCode> run_setup(Context& context, const Options& options) {
  if (options["--module"] && os::platform().is_windows)
    return bad_input(say("{} is for Linux.", "--module"));
  TRY_SET(auto cluster, read_cluster_request(options));
  if (cluster) cluster->proves_on_every_node = options.command == "fleet";
  TRY_SET(const jobs::PlanRequest plan, read_plan_request(context, options));
  const jobs::SetupRequest request{
      .plan = plan,
      .mirror = options["--mirror"],
      .is_agreed = options.has("--yes"),
      .wsl = {options["--distribution"],
              arguments_for_wsl(setup_command().usage.parameters, options)},
      .wants_proof = !options.has("--no-proof"),
      .cluster = cluster,
      .group = options["--group"],
      .module_folder = options["--module"]};
  const auto show = [&](const jobs::Preview& preview) {
    if (context.as_json && request.is_agreed) return;
    show_preview(context.screen(), preview, options);
    if (preview.recommendation.plan) context.screen().blank();
  };
  TRY_SET(const jobs::SetupOutcome outcome, jobs::set_up(request, *context.job, show));
  return (outcome.wsl ? show_wsl_setup : show_setup)(context, options, outcome);
}

}  // namespace

Command setup_command() {
  auto parameters = plan_parameters();
  append(
      parameters,
      slurm_parameters(
          say("On a login node: plan for the nodes of a Slurm cluster, and prove it in jobs there"),
          {"--for", "--driver", "--os"}));
  append(parameters,
         {{"--no-proof", "",
           say("Install and do not prove, as for an image or on a machine without the GPU")},
          {"--group", "GROUP", say("Let this group of users read and use the environment")},
          {"--module", "DIR", say("Write a module file for Lmod into this folder")}});
  parameters.push_back(mirror_parameter());
  parameters.push_back(yes_parameter());
  return {{"setup", say("Plan, install and prove TensorFlow, PyTorch or JAX"), parameters},
          run_setup};
}

}  // namespace gpuready::cli
