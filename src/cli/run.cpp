#include "cli/failure_notes.hpp"
#include "cli/proof_request.hpp"
#include "cuda/visibility.hpp"
#include "inspect/visible_gpus.hpp"
#include "install/home.hpp"
#include "install/layout.hpp"
#include "os/attached.hpp"
#include "prove/devices.hpp"
#include "ui/explain_view.hpp"

namespace gpuready::cli {
namespace {

/// A shell's code for a command that a signal ended is this much more than the signal's number.
constexpr std::uint32_t signal_offset = 128;

/// What the activation scripts do.
Result<> activate_in(os::Environment& environment, const std::string& name) {
  TRY_SET(const install::Home home, install::Home::find(environment));
  TRY_SET(const install::Installation chosen, home.require(name));
  if (!chosen.manifest)
    return bad_input(say("The environment {} has gone from {}.", name, chosen.prefix));
  environment.set("GPUREADY_PREFIX", chosen.prefix);
  environment.prepend_to_path(os::join_path(chosen.prefix, install::layout::scripts()));
  if (os::platform().is_windows) {
    environment.prepend_to_path(os::join_path(chosen.prefix, install::layout::conda_libraries()));
    environment.prepend_to_path(chosen.prefix);
  }
  return {};
}

Result<os::Environment> environment_for_child(const Context& context, const Options& options) {
  os::Environment environment = context.environment;
  if (const Text name = options["--env"]) TRY(activate_in(environment, *name));
  if (const Text device = options["--device"]) {
    if (lower(*device) == "cpu") {
      cuda::show_only({}, environment);
    } else {
      TRY_SET(const std::vector<int> numbers, gpu_numbers(*device));
      TRY_SET(const auto visible, inspect::VisibleGpus::find(environment));
      TRY_SET(environment, visible.only(numbers));
    }
  }
  if (options.has("--memory-growth")) prove::let_memory_grow(environment);
  return environment;
}

/// A script passes on the death of the program that it ran as a code.
os::Exit as_first_reported(const os::Exit& exit) {
  constexpr std::array<std::uint32_t, 7> fatal_or_pipe = {4, 6, 7, 8, 9, 11, 13};
  const bool is_signal = !os::platform().is_windows && exit.kind == os::Exit::Kind::exited &&
                         has(fatal_or_pipe, exit.code - signal_offset);
  return is_signal ? os::Exit{os::Exit::Kind::signalled, exit.code - signal_offset} : exit;
}

/// Neither being asked to stop nor losing one's reader, as to `head`, is a failure to explain.
bool needs_explaining(const os::Attached& child, const os::Exit& exit) {
  constexpr std::uint32_t sigpipe = 13;
  return !exit.succeeded() && !child.was_told_to_stop &&
         !(exit.kind == os::Exit::Kind::signalled && exit.code == sigpipe);
}

void show_failure(const ui::Console& console, const std::string& name, const os::Exit& exit,
                  const Explanation& explanation) {
  console.blank();
  if (explanation.verdict != Verdict::broken && !exit.crashed()) {
    console.paragraph(
        say("gpuready: {} {}. Its output shows no known fault of the set-up that would stop it.",
            name, exit.describe()));
    return;
  }
  console.paragraph(say("gpuready: {} {}.", name, exit.describe()));
  ui::show_causes(console, explanation);
}

Result<ExitCode> run_child(Context& context, const Options& options) {
  Strings arguments = options.words("command");
  if (arguments.empty())
    return bad_input(say("There is no command to run."),
                     say("Give it after two dashes: gpuready run --device 0 -- python train.py"));
  TRY_SET(const os::Environment environment, environment_for_child(context, options));
  const std::string name = arguments.front();
  const auto program = os::find_command(name, environment);
  if (!program)
    return bad_input(say("There is no program \"{}\".", name),
                     say("Give its path, or with --env the environment that has it."));
  arguments.front() = *program;

  TRY_SET(const os::Attached child,
          os::run_attached({arguments, environment, {}, std::nullopt}, context.as_json));
  const bool by_signal = child.exit.kind == os::Exit::Kind::signalled;
  const std::uint32_t code = child.exit.code + (by_signal ? signal_offset : 0);
  const os::Exit exit = as_first_reported(child.exit);
  Explanation explanation;
  if (needs_explaining(child, exit)) {
    explanation = explain_child(child.transcript, exit);
    if (!context.as_json) show_failure(context.talk, os::file_name(name), exit, explanation);
  }
  context.json.add("exit_code", code);
  context.json.add("signal", by_signal ? child.exit.code : Value());
  context.json.add("findings", to_json(explanation.findings()));
  return static_cast<ExitCode>(code);
}

}  // namespace

Command run_command() {
  return {{"run",
           say("Run a command on a chosen device, and explain its failure"),
           {{"--env", "NAME", say("In this environment from gpuready list")},
            {"--device", "cpu|N|N,M",
             say("On the CPU, or on these GPUs, counting from 0 among those that are visible")},
            {"--memory-growth", "",
             say("Have TensorFlow and JAX take GPU memory only as they need it")},
            {"command", "CMD...", say("After --, the command and its arguments")}}},
          run_child};
}

}  // namespace gpuready::cli
