#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace gpuready {

enum class Shell { posix, fish, csh, cmd, powershell };

/// One word that the shell passes on unchanged. cmd has no way to protect `%NAME%` inside quotes,
/// so there a percent sign is escaped outside them.
std::string quote(std::string_view word, Shell shell);
std::string command_line(const Strings& words, Shell shell);

}  // namespace gpuready
