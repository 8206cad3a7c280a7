#pragma once

#include "cli/commands.hpp"
#include "jobs/plan_request.hpp"

/// The parameters of `plan`, `setup` and `bundle`, and how their values are read.
namespace gpuready::cli {

std::vector<Parameter> plan_parameters();
Parameter saved_machine_parameter();
/// Every --for, with commas between.
Text read_gpus(const Options& options);

Result<jobs::PlanRequest> read_plan_request(const Context& context, const Options& options);

}  // namespace gpuready::cli
