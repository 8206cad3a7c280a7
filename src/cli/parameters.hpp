#pragma once

#include <functional>

#include "base/result.hpp"
#include "cli/options.hpp"
#include "jobs/verify.hpp"

/// The parameters that several commands share, and how their values are read.
namespace gpuready::cli {

Parameter yes_parameter();
Parameter mirror_parameter();
Parameter toolkit_parameter();
Parameter framework_parameter();
Result<std::optional<Framework>> read_framework(const Options& options);
Parameter project_parameter();
/// "--env".
Parameter environment_parameter();

/// "name" and "--python".
std::vector<Parameter> python_parameters();
/// From those and --framework.
Result<jobs::PythonRequest> read_python_request(const Options& options);

/// The Python's parameters, --framework, --device, --require-gpu and --time-limit.
std::vector<Parameter> proof_parameters();
Result<jobs::ProofRequest> read_proof_request(const Options& options);

/// "0" or "0,2": the GPUs of --device, each at most once.
Result<std::vector<int>> gpu_numbers(const std::string& given);

/// A whole number from 1 to `most`.
Result<std::uint64_t> positive_number(std::string_view option, std::string_view given,
                                      std::uint64_t most);

/// One of the names of `Enum`. No value if the option is not given.
template <class Enum>
Result<std::optional<Enum>> read_choice(const Text& typed, const char* option) {
  if (!typed) return std::nullopt;
  if (const auto value = named<Enum>(replace_all(lower(*typed), "wsl2", "wsl"))) return value;
  const auto names = names_of(Enum{});
  return bad_input(say("\"{}\" is not a choice for {}.", *typed, option),
                   say("Choose one of: {}.", join({names.begin(), names.end()}, ", ")));
}

/// Up to a day. No value if the option is not given.
Result<std::optional<std::chrono::seconds>> read_seconds(const Options& options,
                                                         const char* option);

/// Writes the result of `-o FILE`. A link, a pipe or a device stays what it is. A file with
/// anything in it is replaced only if `is_ours` takes its text for an earlier result.
Result<> write_output(const std::string& file, std::string_view text,
                      const std::function<bool(std::string_view)>& is_ours);

}  // namespace gpuready::cli
