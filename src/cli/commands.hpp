#pragma once

#include "base/value.hpp"
#include "cli/options.hpp"
#include "ui/console.hpp"

namespace gpuready::cli {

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

  /// Asks, unless --yes was given. Fails if the answer is no or there is no terminal to ask at.
  Result<> get_consent(const Options& options, const Message& question, bool by_default) const;
};

Result<ExitCode> run_setup(Context& context, const Options& options);
Result<ExitCode> run_plan(Context& context, const Options& options);
Result<ExitCode> run_verify(Context& context, const Options& options);
Result<ExitCode> run_list(Context& context, const Options& options);
Result<ExitCode> run_remove(Context& context, const Options& options);

}  // namespace gpuready::cli
