#pragma once

#include "jobs/fleet.hpp"
#include "model/machine_kinds.hpp"

/// What `plan` and `setup` do on a login node, for the nodes of a cluster.
namespace gpuready::jobs {

struct ClusterRequest {
  fleet::SlurmWishes slurm;
  /// Otherwise one node of each kind proves the environment.
  bool proves_on_every_node = false;
  std::optional<std::chrono::seconds> time_limit = {};
};

struct Survey {
  /// There is at least one.
  MachineKinds kinds;
  /// The nodes that are broken or gave no answer, and so are in no kind.
  std::vector<MachineSummary> left_out;
  /// Those of them that are broken, or that Slurm does not describe like a node that answered.
  Strings to_avoid;
};

/// Learns the GPUs and drivers in a short job on each node. Of a busy node it takes the GPU that
/// Slurm names, if it names one. `needs_gpu` is off for a plan for the CPU.
Result<Survey> survey_nodes(const ClusterRequest& request, bool needs_gpu, const Context& context);

struct ClusterProof {
  /// The nodes that were tried, and those that the survey left out.
  FleetSummary summary;
  /// The framework has trained on a node of each kind.
  bool passed = false;
  /// A node has tried, and is broken. Without either, some kind could not be reached.
  bool has_failed = false;
  Strings to_avoid;
};
Result<ClusterProof> prove_on_nodes(const ClusterRequest& request, const Survey& survey,
                                    const PythonRequest& python, const Context& context);

}  // namespace gpuready::jobs
