#pragma once

#include "cli/options.hpp"
#include "inspect/machine.hpp"
#include "install/target.hpp"

/// Turns what was typed after `plan` or `setup` into values, and reads the files that it names.
namespace gpuready::cli {

std::vector<Parameter> wish_parameters();
Parameter saved_machine_parameter();

Result<install::Request> read_request(const Options& options, const os::Environment& environment);
Result<inspect::Description> read_description(const Options& options);

}  // namespace gpuready::cli
