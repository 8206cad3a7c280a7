#pragma once

#include "store/home.hpp"

namespace gpuready::install {

/// Many of conda's files are writable by their group, whatever the umask is. This takes that away,
/// unless the group may write to the prefix too.
Result<> protect_from_group(const store::Home& home, const std::string& prefix,
                            const os::Environment& environment);

/// If the prefix is shared with a group (see `os::group_sharing`), lets that group read all that
/// was installed there. Installers link files in from a cache, so those keep the group and the
/// umask of whoever ran them. The user's own files, the log and whatever holds a secret stay as
/// they are.
Result<> open_to_group(const store::Home& home, const std::string& prefix,
                       const os::Environment& environment);

}  // namespace gpuready::install
