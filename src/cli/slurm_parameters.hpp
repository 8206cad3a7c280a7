#pragma once

#include "cli/options.hpp"
#include "jobs/cluster.hpp"

namespace gpuready::cli {

/// --slurm, which cannot be given with any of `excludes`; then --wait, --gpus and --time-limit.
std::vector<Parameter> slurm_parameters(const Message& help, Strings excludes);

/// A command to suggest, with the user's options for Slurm or Ansible at its end.
Strings for_same_machines(Strings command, const Options& options);

/// No value without --slurm.
Result<std::optional<jobs::ClusterRequest>> read_cluster_request(const Options& options);

}  // namespace gpuready::cli
