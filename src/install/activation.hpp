#pragma once

#include <string>

#include "base/quoting.hpp"
#include "install/target.hpp"

namespace gpuready::install {

/// Installs the start-up hook, with which the environment's Python needs no activation.
Result<> write_hook(const Target& target);

/// Scripts that put the environment on a shell's PATH, for those who want to type `python`.
Result<> write_activation_scripts(const Target& target);

/// Whether the hook, the activation script and the lock are all there.
bool has_own_files(const Target& target);
/// Whether the activation script in `prefix` names the folder `spelling`, or names none.
bool is_activated_at(const std::string& prefix, const std::string& spelling);

std::string activation_command(const std::string& prefix, Shell shell);

}  // namespace gpuready::install
