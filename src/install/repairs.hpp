#pragma once

#include "install/change.hpp"
#include "model/progress.hpp"
#include "model/repair.hpp"
#include "model/software.hpp"

namespace gpuready::install {

/// Carries out `repair` on the Python and the framework of `software`, as one change.
Result<> apply_repair(const Home& home, const Repair& repair, const Software& software,
                      const os::Environment& environment, Progress& progress);

}  // namespace gpuready::install
