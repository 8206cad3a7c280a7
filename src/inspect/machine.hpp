#pragma once

#include <optional>
#include <string>

#include "catalog/catalog.hpp"
#include "inspect/driver_query.hpp"
#include "model/machine_kinds.hpp"
#include "os/machine.hpp"

namespace gpuready::inspect {

/// The system whose packages run here: Linux under WSL too.
Os own_package_os();

/// Weighs what the system, the PCI bus and the driver say against each other.
Snapshot snapshot_of(const os::MachineFacts& facts, const DriverAnswers& answers);

/// A machine in the user's words: the values of --for, --driver and --os.
struct Description {
  /// Several names, with commas between, are each a machine.
  std::optional<std::string> gpu;
  std::optional<std::string> driver;
  std::optional<Os> os;
};

/// This machine, except for what the description says. A described GPU with no described driver
/// gets the newest one, and another system is assumed to be up to date.
Result<MachineKinds> read_machines(const catalog::Catalog& catalog, const Description& description,
                                   const os::Environment& environment);
/// The same as one machine; see `joined`.
Result<Snapshot> read_machine(const catalog::Catalog& catalog, const Description& description,
                              const os::Environment& environment);

}  // namespace gpuready::inspect
