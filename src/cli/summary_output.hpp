#pragma once

#include "cli/commands.hpp"
#include "model/fleet_summary.hpp"

/// How a summary of many machines is shown and saved.
namespace gpuready::cli {

/// "-o", which may be repeated.
Parameter summary_file_parameter();
/// For before the work: refuses a file of an unknown kind, and any but an earlier summary.
Result<> check_summary_files(const Options& options);
Result<> write_summary_files(const Context& context, const Options& options,
                             const FleetSummary& summary);

/// Shows it, writes the files, and gives the exit code.
Result<ExitCode> finish_with_summary(Context& context, const Options& options,
                                     const FleetSummary& summary);

}  // namespace gpuready::cli
