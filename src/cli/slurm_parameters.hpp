#pragma once

#include "cli/options.hpp"
#include "jobs/cluster.hpp"

namespace gpuready::cli {

/// --slurm, which cannot be given with any of `excludes`; then --wait, --gpus and --time-limit.
std::vector<Parameter> slurm_parameters(const Message& help, Strings excludes);

/// "--slurm" or "--slurm=gpu", for a command that is suggested.
std::string slurm_word(const Options& options);

/// No value without --slurm.
Result<std::optional<jobs::ClusterRequest>> read_cluster_request(const Options& options);

}  // namespace gpuready::cli
