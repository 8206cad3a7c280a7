#pragma once

#include "cli/commands.hpp"
#include "prove/prove.hpp"

/// What `verify`, `bench`, `watch` and `run` share.
namespace gpuready::cli {

/// "0" or "0,2": the GPUs of --device, each at most once.
Result<std::vector<int>> gpu_numbers(const std::string& given);

/// A whole number from 1 to `most`.
Result<std::uint64_t> positive_number(std::string_view option, std::string_view given,
                                      std::uint64_t most);

/// The Python's parameters, --framework, --device, --require-gpu and --time-limit.
std::vector<Parameter> proof_parameters();

/// From those parameters. A GPU is expected if one was asked for or planned for. Unless
/// `needs_python`, a Python that was not named and cannot be found is left empty.
Result<prove::Request> proof_request(const Context& context, const Options& options,
                                     bool needs_python);

/// Names the cause behind each finding that only says what failed, from its evidence and from all
/// that the child printed, and gives the catalogue's fix to each that has none.
void complete_findings(std::vector<Finding>& findings, const std::string& transcript);

}  // namespace gpuready::cli
