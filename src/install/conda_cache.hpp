#pragma once

#include <string>

#include "install/target.hpp"

namespace gpuready::install {

/// Where micromamba keeps its packages: the user's CONDA_PKGS_DIRS if that is on the target's
/// drive, or else in the target's cache.
///
/// On Windows it can neither solve nor unpack there if the path is not ASCII, as under many a
/// user's name, or is long. Then this makes a cache in another place, and adds it to the home's.
Result<std::string> conda_cache(const Home& home, const Target& target,
                                const os::Environment& user);

}  // namespace gpuready::install
