#pragma once

#include "store/home.hpp"

namespace gpuready::install {

/// If the prefix is shared with a group (see `os::group_sharing`), lets that group read all that
/// was installed there. Installers link files in from a cache, so those keep the group and the
/// umask of whoever ran them. The user's own files, the log and whatever holds a secret stay as
/// they are.
Result<> open_to_group(const store::Home& home, const std::string& prefix,
                       const os::Environment& environment);

}  // namespace gpuready::install
