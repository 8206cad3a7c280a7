#pragma once

#include "base/result.hpp"
#include "base/text.hpp"

namespace gpuready::fleet {

/// A node as sinfo describes it.
struct Node {
  /// `busy` is also a node that must be started first.
  enum class State { free, busy, down, skipped };

  std::string name;
  /// Those that take jobs, the default one first.
  Strings partitions = {};
  State state = State::free;
  /// Slurm's own word for that, with the administrator's reason.
  std::string state_text = {};
  std::uint64_t gpus = 0;
  std::uint64_t free_gpus = 0;
  /// As the administrator has named them: "a100". Often there are none.
  Strings gpu_types = {};
  std::uint64_t memory_mib = 0;
  /// Its GPUs' types and its features. Empty if the administrator has named neither.
  std::string kind = {};
};

/// For sinfo --Node --Format. The reason is last, as it may hold any character.
inline constexpr const char* sinfo_fields =
    "NodeList:0|,Partition:0|,Available:0|,StateLong:0|,Gres:0|,GresUsed:0|,CPUsState:0|,"
    "Memory:0|,Features:0|,Reason:0";

/// From sinfo's lines, of which a node has one for each of its partitions. Nodes without GPUs are
/// left out, unless Slurm knows of none at all.
std::vector<Node> nodes_in(const Strings& lines);

}  // namespace gpuready::fleet
