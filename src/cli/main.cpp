#include <exception>

#include "base/secrets.hpp"
#include "cli/commands.hpp"
#include "cli/double_click.hpp"
#include "cli/forwarding.hpp"
#include "cli/guessing.hpp"
#include "cli/language_choice.hpp"
#include "cli/mistaken_words.hpp"
#include "inspect/driver_query.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"
#include "ui/live_progress.hpp"

namespace gpuready::cli {

namespace {

Result<ExitCode> dispatch(Context& context, const Strings& arguments) {
  const std::vector<Command> commands = all_commands();
  for (const Command& command : commands) context.usages.push_back(command.usage);
  TRY_SET(Options options, parse_options(context.usages, arguments, context.out.width()));
  ui::LiveProgress progress(context.talk, options.has("--verbose"));
  const jobs::Context job{
      context.environment, progress,
      [&](const jobs::Question& question) { return context.ask(question, options.has("--yes")); },
      [&](const Mirror& mirror) { context.json.add("mirror", to_json(mirror)); }};
  context.job = &job;
  for (const Command& command : commands) {
    if (command.usage.name != options.command) continue;
    TRY(recognise_project(command.usage, context.environment, options));
    TRY_SET(const auto forwarded, forward_to_wsl(context, options));
    return forwarded ? *forwarded : command.run(context, options);
  }
  context.json.add("text", options.text);
  if (!context.as_json) os::write(os::Stream::output, options.text);
  return ExitCode::done;
}

Result<ExitCode> dispatch_safely(Context& context, const Strings& arguments) {
  try {
    return dispatch(context, arguments);
  } catch (const std::exception& exception) {
    return fail(say("gpuready itself has a fault: {}", exception.what()),
                say("Please report this."));
  }
}

/// What `run` gives for a command that Ctrl-C has ended.
constexpr auto ended_by_interrupt = static_cast<ExitCode>(130);

void remember_secrets(const Strings& arguments, const os::Environment& environment) {
  for (const std::string& argument : arguments) remember_secrets_of({}, argument);
  for (const auto& [name, value] : environment.variables()) remember_secrets_of(name, value);
}

ExitCode run(const Strings& arguments) {
  const auto environment = os::Environment::of_this_process();
  if (const auto answer = inspect::answer_driver_query(arguments, environment)) {
    os::write(os::Stream::output, *answer);
    return ExitCode::done;
  }
  set_language(choose_language(with_dashes_for_run(arguments), environment));
  remember_secrets(arguments, environment);
  os::catch_interrupts();
  Context context{environment, wants_json(with_dashes_for_run(arguments)),
                  ui::Console(os::Stream::output, environment),
                  ui::Console(os::Stream::error, environment), Value::object({{"schema", 1}})};
  const Result<ExitCode> result = dispatch_safely(context, arguments);
  if (!result) {
    const Error& error = result.error();
    context.json.add("error", Value::object({{"message", error.message},
                                             {"hint", error.hint},
                                             {"output", error.output},
                                             {"id", error.id.empty() ? Value() : error.id}}));
    if (!context.as_json) context.talk.error(error);
  }
  if (context.as_json && (!result || !context.streamed))
    os::write(os::Stream::output, context.json_text(context.json));
  const bool has_lost_output = !os::output_failure().empty();
  if (has_lost_output)
    context.talk.headline(say("The output could not be written: {}", os::output_failure()));
  if (result ? *result == ended_by_interrupt : result.error().kind == Error::Kind::interrupted)
    os::pass_on_interrupt();
  if (result == ExitCode::done && has_lost_output) return ExitCode::problem;
  if (result) return *result;
  return result.error().kind == Error::Kind::bad_input ? ExitCode::bad_usage : ExitCode::problem;
}

}  // namespace
}  // namespace gpuready::cli

int main(int argc, char** argv) {
  using namespace gpuready;
  return static_cast<int>(cli::run_keeping_window(cli::run, os::arguments(argc, argv)));
}
