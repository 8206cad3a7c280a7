#pragma once

#include "model/snapshot.hpp"

namespace gpuready {

/// Machines that are alike in all that a plan depends on.
struct MachineKind {
  /// Empty for a machine that the user has only described.
  Strings hosts;
  Snapshot machine;
};
using MachineKinds = std::vector<MachineKind>;

/// Adds the host to its kind, which may be a new one. `host` may be empty.
void add_machine(const std::string& host, Snapshot machine, MachineKinds& kinds);

/// One machine that stands for them all: the weakest of their systems, and every GPU that a
/// framework would use, each with its own driver. `kinds` must not be empty.
Snapshot joined(const MachineKinds& kinds);

/// "n1, n2, n3 and 37 more"
Message some_hosts(const Strings& hosts, std::size_t most = 3);
/// "n1, n2 (Tesla M40, driver 470.57)"
Message describe(const MachineKind& kind);
/// The names of its NVIDIA GPUs, each once.
Strings gpu_names(const Snapshot& machine);

Value to_json(const MachineKinds& kinds);

}  // namespace gpuready
