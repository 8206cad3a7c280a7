#pragma once

#include "base/value.hpp"
#include "cli/options.hpp"
#include "jobs/context.hpp"
#include "ui/console.hpp"

namespace gpuready::cli {

/// `run` passes on any code of its child's.
enum class ExitCode { done = 0, problem = 1, bad_usage = 2 };

/// All that a command knows of the outside.
struct Context {
  os::Environment environment;
  bool as_json = false;
  /// For results. With --json it is not written to, and `json` is printed instead.
  ui::Console out;
  /// For progress and questions.
  ui::Console talk;
  Value json;
  /// The command has written its own standard output, so `json` is printed only for an error.
  bool streamed = false;
  /// Those of every command.
  std::vector<Usage> usages = {};
  /// How a job reaches the user. It is set once the command line has been read.
  const jobs::Context* job = nullptr;

  /// For what the user must see even with --json, such as what a question is about.
  const ui::Console& screen() const { return as_json ? talk : out; }

  /// For standard output.
  std::string json_text(const Value& value, bool indented = true) const;

  /// `jobs::Context::confirm` at this terminal. `is_agreed` is --yes.
  Result<> ask(const jobs::Question& question, bool is_agreed) const;
};

struct Command {
  Usage usage;
  Result<ExitCode> (*run)(Context& context, const Options& options);
};

Command doctor_command();
Command setup_command();
Command plan_command();
Command verify_command();
Command explain_command();
Command bench_command();
Command watch_command();
Command run_command();
Command completions_command();
Command list_command();
Command remove_command();
Command undo_command();
Command env_command();
Command cudnn_command();
Command mirror_command();
Command report_command();
Command bundle_command();
Command add_command();
Command upgrade_command();
Command shell_command();
Command notebook_command();
Command fleet_command();

/// The first is the one that is meant when none is named.
inline std::vector<Command> all_commands() {
  return {doctor_command(),      setup_command(),  plan_command(),    verify_command(),
          explain_command(),     bench_command(),  watch_command(),   run_command(),
          list_command(),        remove_command(), undo_command(),    env_command(),
          cudnn_command(),       mirror_command(), report_command(),  bundle_command(),
          completions_command(), add_command(),    upgrade_command(), shell_command(),
          notebook_command(),    fleet_command()};
}

}  // namespace gpuready::cli
