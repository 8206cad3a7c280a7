#include "cli/failure_notes.hpp"
#include "cli/mirror_choice.hpp"
#include "cli/other_tools.hpp"
#include "cli/proof_request.hpp"
#include "cli/proposal.hpp"
#include "cli/request.hpp"
#include "cli/system_route.hpp"
#include "cli/wsl_route.hpp"
#include "inspect/examine.hpp"
#include "install/activation.hpp"
#include "install/layout.hpp"
#include "install/package_indexes.hpp"
#include "install/transaction.hpp"
#include "os/awake.hpp"
#include "plan/planner.hpp"
#include "prove/prove.hpp"
#include "ui/live_progress.hpp"
#include "ui/plan_view.hpp"
#include "ui/proof_view.hpp"

namespace gpuready::cli {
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

Result<Proof> prove_target(const Context& context, const install::Target& target,
                           Progress& progress) {
  const Plan& plan = target.manifest.plan;
  // The probe's files stay on the environment's drive, and outside the environment.
  const std::string system = os::system_temporary_folder();
  const bool use_system =
      os::on_same_volume(system, target.prefix) || !os::is_writable(target.manifest.cache);
  prove::Request request{
      target.python(), plan.device() == Device::gpu ? prove::Expect::gpu : prove::Expect::cpu,
      plan.compiles_ptx, context.environment, use_system ? system : target.manifest.cache};
  request.libraries = inspect::nvidia_libraries_in_order(inspect::read_software(
      catalog::embedded(), target.python(), Framework::tensorflow, context.environment));
  request.directml = plan.route == Route::directml;
  request.left_out = plan.left_out;
  progress.begin(say("Prove that it trains"));
  auto proof = prove::prove(request, progress);
  progress.end(proof && proof->passed());
  if (proof) complete_findings(proof->findings, proof->transcript);
  return proof;
}

Value environment_json(const install::Target& target, Shell shell) {
  return Value::object({{"name", target.manifest.name},
                        {"prefix", target.prefix},
                        {"python", target.python()},
                        {"state", name_of(target.manifest.state)},
                        {"lock", os::join_path(target.prefix, install::layout::lock)},
                        {"activate", install::activation_command(target.prefix, shell)}});
}

/// The failed environment is kept, so the next goes beside it.
Strings next_setup(const Proposal& proposal, const Options& options) {
  Strings command = command_for_same_machine("setup", options);
  if (options["--prefix"]) append(command, {"--prefix", prefix_beside(proposal.target->prefix)});
  append(command, words_for_extras(proposal, options));
  return command;
}

void show_what_next(const ui::Console& console, const Proposal& proposal, const Options& options) {
  const std::string& name = proposal.target->manifest.name;
  console.blank();
  console.paragraph(say(
      "The environment {} is kept, marked as unproven. To check it again, or to remove it:", name));
  console.command({"gpuready", "setup", name});
  console.command({"gpuready", "remove", name});
  ui::show_alternatives(console, say("The next plans to try:"), proposal.planning.alternatives,
                        next_setup(proposal, options));
}

/// Installs what is left and proves it, as the only run on this prefix.
Result<Proof> carry_out(Context& context, const Options& options, Proposal& proposal,
                        OtherTools& tools) {
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  install::Target& target = *proposal.target;
  const bool changes = !proposal.actions.empty();
  std::string toolkit = target.manifest.toolkit;
  if (changes && target.manifest.plan.route == Route::system) {
    TRY_SET(toolkit, wait_for_toolkit(context, options, target.manifest.plan));
  }
  if (changes) {
    TRY(install::check_disk(target, proposal.machine.system.free_disk));
    TRY(context.get_consent(options, say("Go ahead?"), true));
  }
  TRY_SET(const os::FileLock lock, home.lock(target.prefix));
  // Another run may have worked here while the question waited.
  install::Request same_place = proposal.request;
  same_place.name = target.manifest.name;
  same_place.prefix = target.prefix;
  TRY_SET(target, install::choose_target(home, same_place, *proposal.planning.plan));
  target.manifest.toolkit = toolkit;

  ui::LiveProgress progress(context.talk, options.has("--verbose"));
  if (!changes)
    context.talk.item(ui::Mark::pass, say("{} is installed already", target.manifest.name));
  TRY(install::install(home, target, proposal.request, context.environment, progress));
  TRY_SET(tools, connect_to_tools(context, options, target, changes));
  TRY_SET(Proof proof, prove_target(context, target, progress));
  TRY(install::record_proof(home, target, proof.passed()));
  return proof;
}

Result<ExitCode> run_setup(Context& context, const Options& options) {
  TRY_SET(Proposal proposal, make_proposal(context, options));
  if (!context.as_json || !options.has("--yes")) {
    const ui::Console& console = context.screen();
    show_proposal(console, proposal, options);
    if (proposal.planning.plan) console.blank();
  }
  const os::StayAwake awake;
  if (goes_through_wsl(proposal)) {
    install::pass_private_indexes_to_wsl(!proposal.extras.lines().empty() || proposal.request.lock,
                                         context.environment);
    return setup_in_wsl(context, options, proposal);
  }
  if (!proposal.target) {
    add_to_json(proposal, context.json);
    if (proposal.planning.plan) return cannot_carry_out(*proposal.planning.plan);
    return ExitCode::problem;
  }

  if (!proposal.request.bundle) TRY(apply_mirror(context, options));
  OtherTools tools;
  Result<Proof> proof = carry_out(context, options, proposal, tools);
  const install::Target& target = *proposal.target;
  proposal.planning.plan = target.manifest.plan;
  if (proof && !proof->passed()) {
    proposal.planning.alternatives =
        plan::plans_after(catalog::embedded(), proposal.machine, target.manifest.plan);
    Fix& fix = proof->findings.front().fix;
    fix = {say("Try the next plan."), {}};
    for (const Alternative& next : proposal.planning.alternatives) {
      append(fix.commands.emplace_back(next_setup(proposal, options)), next.arguments);
    }
  }
  add_to_json(proposal, context.json);
  if (!proof) {
    if (proof.error().kind == Error::Kind::interrupted)
      proof.error().hint = say("Run the same command to resume.");
    return fail(with_cause(proof.error()));
  }
  context.json.add("environment", environment_json(target, context.out.shell()));
  add_to_json(*proof, context.json);
  if (!context.as_json) {
    context.out.blank();
    ui::show_proof(context.out, *proof);
    if (proof->passed()) {
      ui::show_proof_fixes(context.out, *proof);
      show_how_to_use(context.out, target, tools);
    } else {
      for (const Message& note : tools.conda_notes) context.out.item(ui::Mark::bullet, note);
      show_what_next(context.out, proposal, options);
    }
  }
  return proof->passed() ? ExitCode::done : ExitCode::problem;
}

}  // namespace

Command setup_command() {
  auto parameters = wish_parameters();
  parameters.push_back(mirror_parameter());
  parameters.push_back(yes_parameter());
  return {{"setup", say("Plan, install and prove TensorFlow"), parameters}, run_setup};
}

}  // namespace gpuready::cli
