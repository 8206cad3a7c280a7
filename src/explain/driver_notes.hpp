#pragma once

#include "model/snapshot.hpp"

namespace gpuready::explain {

/// Which driver each TensorFlow needs to compile its code for a GPU of this capability. Empty if
/// all have machine code for it.
Message note_on_driver(const ComputeCapability& gpu, Os os);

}  // namespace gpuready::explain
