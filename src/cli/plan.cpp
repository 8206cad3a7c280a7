#include "cli/proposal.hpp"

namespace gpuready::cli {

Result<ExitCode> run_plan(Context& context, const Options& options) {
  TRY_SET(const Proposal proposal, make_proposal(context, options));
  add_to_json(proposal, context.json);
  if (!context.as_json) show_proposal(context.out, proposal, options);
  return proposal.planning.plan ? ExitCode::done : ExitCode::problem;
}

}  // namespace gpuready::cli
