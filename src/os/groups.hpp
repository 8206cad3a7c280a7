#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.hpp"

/// Groups of users, as Linux has them. On Windows a file takes its folder's rights anyway.
namespace gpuready::os {

using GroupId = std::uint32_t;

/// By its name or number. Fails unless this user may give files to it.
Result<GroupId> find_group(const std::string& name);

/// The group that a folder is shared with: that group may read it, and new files in it become the
/// group's (the set-group-ID bit).
std::optional<GroupId> group_sharing(const std::string& folder);
Result<> share_folder(const std::string& folder, GroupId group);

/// Whether the group's members may pass through the folder, going by its mode.
bool may_enter(GroupId group, const std::string& folder);
/// Takes from the group and from all others any right to write to `path` that they do not have for
/// `folder`. It follows no link.
void limit_writing(const std::string& path, const std::string& folder);
/// Lets them read it, unless they may already. It never lets them write, and follows no link.
Result<> let_read(GroupId group, const std::string& path);

}  // namespace gpuready::os
