#pragma once

#include <functional>

#include "fleet/answers.hpp"
#include "fleet/slurm_nodes.hpp"
#include "os/process.hpp"

namespace gpuready::fleet {

/// How the user wants Slurm to be used.
struct SlurmWishes {
  /// Empty for every node that has GPUs.
  std::string partition;
  /// How long a job may wait in the queue. Without it, a busy node gets no job.
  std::optional<std::chrono::seconds> wait = {};
  /// The most that one job asks for; by default all that are free on its node.
  std::optional<std::uint64_t> gpus = {};
  /// Inside a job that has GPUs, and without a partition, take that job's nodes and GPUs.
  bool may_use_own_job = false;
};

/// What each job does.
struct NodeWork {
  /// For gpuready, which must print a report.
  Strings arguments;
  std::chrono::seconds time_limit;
  /// A cluster's default may be too little for a framework.
  std::uint64_t memory_mib = 0;
};

/// The nodes, of which one job takes whichever it can get first.
using Candidates = std::vector<const Node*>;

class Slurm {
 public:
  /// Asks sinfo for the nodes. There is at least one.
  static Result<Slurm> open(const SlurmWishes& wishes, const os::Environment& environment);

  const std::vector<Node>& nodes() const { return nodes_; }
  /// For a node that gets no job, with Slurm's reason.
  static Answer passed_by(const Node& node);

  /// Runs the jobs side by side with srun, and gives one answer for each as it comes. No job is
  /// left in the queue afterwards, even after Ctrl-C.
  Result<> run(const std::vector<Candidates>& jobs, const NodeWork& work, Progress& progress,
               const std::function<void(const Answer&)>& on_answer) const;

 private:
  struct Job {
    Candidates nodes;
    std::uint64_t gpus = 0;
    /// The first is the one to ask in. The others are for when Slurm refuses that.
    Strings partitions = {};
  };

  /// No value if none of them can be had.
  std::optional<Job> job_on(const Candidates& candidates) const;
  /// For a job that did not start: the same in another partition, or with one GPU, since a cluster
  /// may limit both. No value if there is nothing left to try.
  std::optional<Job> second_try(Job job, const os::Outcome& outcome) const;
  std::chrono::seconds time_in_queue(const NodeWork& work) const;
  Strings options_for(const Job& job, const NodeWork& work) const;

  SlurmWishes wishes_;
  os::Environment environment_;
  std::string srun_;
  /// Set if this program runs in a job, and takes only steps of that: its --gpus, or else 0.
  std::optional<std::uint64_t> own_gpus_;
  std::vector<Node> nodes_;
};

}  // namespace gpuready::fleet
