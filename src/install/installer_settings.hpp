#pragma once

#include <string>

#include "install/target.hpp"

namespace gpuready::install {

/// The user's variables, changed so that installers touch nothing but the target, keep caches and
/// temporary files on its drive, and all use the index and certificates that the user gave pip.
os::Environment installer_environment(const os::Environment& user, const Target& target,
                                      const std::string& scratch);

}  // namespace gpuready::install
