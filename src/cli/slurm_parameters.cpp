#include "cli/slurm_parameters.hpp"

#include "cli/parameters.hpp"

namespace gpuready::cli {

std::vector<Parameter> slurm_parameters(const Message& help, Strings excludes) {
  return {
      {"--slurm", "[PARTITION]", help, std::move(excludes)},
      {"--wait", "SECONDS", say("Let a job queue this long for a busy node")},
      {"--gpus", "N", say("Ask for at most so many GPUs in a job; by default all that are free")},
      {"--time-limit", "SECONDS", say("How long the work on one machine may take")}};
}

Strings for_same_machines(Strings command, const Options& options) {
  for (const char* option :
       {"--inventory", "--limit", "--wait", "--gpus", "--time-limit", "--slurm"}) {
    if (options.has(option)) command.emplace_back(option);
    if (!options[option].value_or("").empty()) command.push_back(*options[option]);
  }
  return command;
}

Result<std::optional<jobs::ClusterRequest>> read_cluster_request(const Options& options) {
  if (!options.has("--slurm")) {
    for (const char* option : {"--wait", "--gpus", "--time-limit"}) {
      const bool serves_ansible =
          options.has("--inventory") && std::string_view(option) == "--time-limit";
      if (options.has(option) && !serves_ansible)
        return bad_input(say("{} goes with {}.", option, "--slurm"));
    }
    return std::nullopt;
  }
  jobs::ClusterRequest request{{options["--slurm"].value_or("")}};
  TRY_SET(request.slurm.wait, read_seconds(options, "--wait"));
  TRY_SET(request.time_limit, read_seconds(options, "--time-limit"));
  if (const Text gpus = options["--gpus"]) {
    constexpr std::uint64_t most = 1024;
    TRY_SET(request.slurm.gpus, positive_number("--gpus", *gpus, most));
  }
  return request;
}

}  // namespace gpuready::cli
