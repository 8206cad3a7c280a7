#include "cli/parameters.hpp"

#include "base/encoding.hpp"

#include "base/encoding.hpp"
#include "os/files.hpp"

namespace gpuready::cli {

Parameter yes_parameter() { return {"-y,--yes", "", say("Do not ask")}; }

Parameter mirror_parameter() {
  return {"--mirror", "MIRROR",
          say("Download from tsinghua, aliyun, ustc or an address, or with auto from the fastest")};
}

Parameter toolkit_parameter() {
  return {"--toolkit", "DIR",
          say("The CUDA toolkit, by its folder or its version; by default CUDA_PATH's")};
}

Parameter framework_parameter() {
  return {"--framework", "NAME", say("tensorflow, pytorch or jax")};
}

Parameter environment_parameter() {
  return {"--env", "NAME",
          say("An environment from gpuready list; by default this project's, the active one or the "
              "only one")};
}

Parameter project_parameter() {
  return {"--project", "PATH",
          say("A project's folder, script, notebook, list of packages or saved model; a path such "
              "as . needs no --project")};
}

std::vector<Parameter> python_parameters() {
  return {{"name", "NAME", say("An environment from gpuready list")},
          {"--python", "EXE", say("Any Python; by default the active environment's")}};
}

Result<std::optional<Framework>> read_framework(const Options& options) {
  const Text given = options["--framework"];
  if (!given) return std::nullopt;
  const std::string name = lower(trim(fold_width(*given)));
  if (const auto framework = named<Framework>(name == "torch" ? "pytorch" : name)) return framework;
  return bad_input(say("There is no framework \"{}\".", *given),
                   say("Choose tensorflow, pytorch or jax."));
}

Result<jobs::PythonRequest> read_python_request(const Options& options) {
  jobs::PythonRequest request{options["name"], options["--python"], {}, options["--project"]};
  // Not for the parser to refuse, since a project's path stands in the name's place.
  if (request.name && request.path)
    return bad_input(say("{} cannot be used with {}.", "name", "--python"));
  TRY_SET(request.framework, read_framework(options));
  return request;
}

std::vector<Parameter> proof_parameters() {
  auto parameters = python_parameters();
  append(parameters,
         {framework_parameter(),
          {"--device", "N", say("This GPU, counting from 0 among those that are visible")},
          {"--require-gpu", "", say("Fail unless the work runs on a GPU")},
          {"--time-limit", "SECONDS", say("How long a step may take before it counts as hung")}});
  return parameters;
}

Result<jobs::ProofRequest> read_proof_request(const Options& options) {
  jobs::ProofRequest request;
  request.requires_gpu = options.has("--require-gpu");
  TRY_SET(request.python, read_python_request(options));
  TRY_SET(request.time_limit, read_seconds(options, "--time-limit"));
  if (const Text device = options["--device"]) {
    TRY_SET(const std::vector<int> gpus, gpu_numbers(*device));
    if (gpus.size() > 1) return bad_input(say("{} takes one GPU at a time.", options.command));
    request.gpu = gpus.front();
  }
  return request;
}

Result<std::vector<int>> gpu_numbers(const std::string& given) {
  constexpr std::uint64_t most = 1023;
  const std::string folded = fold_width(given);
  std::vector<int> numbers;
  for (const std::string_view piece : split(folded, ',')) {
    const auto number = parse_number(trim(piece));
    if (!number || *number > most)
      return bad_input(say("\"{}\" is not a GPU's number.", piece),
                       say("They count from 0. See them with: gpuready watch --once"));
    if (has(numbers, static_cast<int>(*number)))
      return bad_input(say("GPU {} is given twice.", *number));
    numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

Result<std::uint64_t> positive_number(std::string_view option, std::string_view given,
                                      std::uint64_t most) {
  const auto number = parse_number(trim(fold_width(given)));
  if (number && *number >= 1 && *number <= most) return *number;
  return bad_input(say("{} takes a whole number from 1 to {}, not \"{}\".", option, most, given));
}

Result<std::optional<std::chrono::seconds>> read_seconds(const Options& options,
                                                         const char* option) {
  constexpr std::uint64_t a_day = 86400;
  const Text given = options[option];
  if (!given) return std::nullopt;
  TRY_SET(const std::uint64_t seconds, positive_number(option, *given, a_day));
  return std::chrono::seconds(seconds);
}

Result<> write_output(const std::string& file, std::string_view text,
                      const std::function<bool(std::string_view)>& is_ours) {
  const std::string path = os::absolute_path(file);
  if (os::is_folder(path)) return bad_input(say("{} is a folder, not a file.", file));
  if (os::is_device(path)) return os::write_into(path, text);
  if (!os::is_taken(path)) return os::write_file(path, text);
  const auto old = os::read_file(path);
  if (!old || (!old->empty() && !is_ours(*old))) {
    return bad_input(say("{} exists, and is not as gpuready wrote it.", file),
                     say("Nothing was changed. Give another file with -o."));
  }
  return os::write_into(path, text);
}

}  // namespace gpuready::cli
