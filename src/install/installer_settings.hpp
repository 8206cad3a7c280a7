#pragma once

#include <string>

#include "install/target.hpp"
#include "model/mirror.hpp"

namespace gpuready::install {

/// The user's variables, changed so that installers touch nothing but the target, keep caches and
/// temporary files on its drive, and all use the same index, proxy and certificates.
os::Environment installer_environment(const os::Environment& user, const Target& target,
                                      const std::string& scratch);

/// Has `installer_environment` send the installers to `mirror` in place of the public hosts,
/// whatever the user's settings say. A half that the mirror lacks is left to those settings.
void choose_mirror(os::Environment& environment, const Mirror& mirror);
/// For what is sure to be public. Otherwise pip may be left a private main index in its place.
os::Environment with_mirror_for_pip(os::Environment environment);
/// Its halves are empty if none was chosen.
Mirror chosen_mirror(const os::Environment& environment);

}  // namespace gpuready::install
