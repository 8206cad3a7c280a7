#pragma once

#include "model/snapshot.hpp"

namespace gpuready::inspect {

/// The machine in a report or in the output of `plan --json`, even if that has been pasted into
/// other text, in a fence or as a quotation.
Result<Snapshot> snapshot_in(std::string_view bytes);
Result<Snapshot> load_snapshot(const std::string& file);

}  // namespace gpuready::inspect
