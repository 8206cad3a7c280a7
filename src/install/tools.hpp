#pragma once

#include <string>

#include "install/workshop.hpp"

/// Each looks beside this program, among the tools that gpuready fetched before, and on PATH, and
/// takes the first copy that starts. Failing that it fetches one.
namespace gpuready::install {

/// The platform whose packages run on this computer.
WheelPlatform own_platform();
/// conda's name for a platform.
std::string conda_subdir(WheelPlatform platform);

/// Fetches conda-forge's package from the mirror, or else the makers' GitHub release, and checks it
/// against the checksum published with it.
Result<std::string> get_micromamba(Workshop& workshop, WheelPlatform platform);

/// Fetches through the pip of the first of `pythons` that has one, so from the user's own index.
Result<std::string> get_uv(Workshop& workshop, const Strings& pythons);

}  // namespace gpuready::install
