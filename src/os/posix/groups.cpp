#include "os/groups.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "os/files_internal.hpp"

namespace gpuready::os {
namespace {

bool is_member_of(gid_t group) {
  std::vector<gid_t> own(static_cast<std::size_t>(std::max(getgroups(0, nullptr), 0)));
  getgroups(static_cast<int>(own.size()), own.data());
  return group == getegid() || has(own, group);
}

/// Reading, and entering or running if the owner may; as the bits for all others.
mode_t rights_to_use(const struct stat& status) {
  return (status.st_mode & S_IXUSR) != 0 ? S_IROTH | S_IXOTH : S_IROTH;
}

bool grants(const struct stat& status, GroupId group, mode_t rights) {
  return ((status.st_gid == group ? status.st_mode >> 3U : status.st_mode) & rights) == rights;
}

Result<> give_to_group(const std::string& path, const struct stat& status, GroupId group) {
  mode_t mode = (status.st_mode & ALLPERMS) | rights_to_use(status) << 3U;
  if (S_ISDIR(status.st_mode)) mode |= S_ISGID;
  // What another group was allowed to write, this one is not.
  if (status.st_gid != group) mode &= ~static_cast<mode_t>(S_IWGRP);
  if (chown(path.c_str(), static_cast<uid_t>(-1), group) != 0 || chmod(path.c_str(), mode) != 0)
    return internal::cannot_write(path);
  return {};
}

}  // namespace

Result<GroupId> find_group(const std::string& name) {
  const group* found = getgrnam(name.c_str());
  if (const auto number = parse_number(name); found == nullptr && number)
    found = getgrgid(static_cast<gid_t>(*number));
  if (found == nullptr || (geteuid() != 0 && !is_member_of(found->gr_gid)))
    return bad_input(say("You are in no group called {}.", name), say("See yours with: id -Gn"));
  return found->gr_gid;
}

std::optional<GroupId> group_sharing(const std::string& folder) {
  constexpr mode_t shared = S_ISGID | S_IRGRP | S_IXGRP;
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || (status.st_mode & shared) != shared) return {};
  return status.st_gid;
}

Result<> share_folder(const std::string& folder, GroupId group) {
  if (group_sharing(folder) == group) return {};
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0) return internal::cannot_write(folder);
  return give_to_group(folder, status, group);
}

bool may_enter(GroupId group, const std::string& folder) {
  struct stat status {};
  return stat(folder.c_str(), &status) != 0 || grants(status, group, S_IXOTH);
}

void limit_writing(const std::string& path, const std::string& folder) {
  constexpr mode_t writing = S_IWGRP | S_IWOTH;
  struct stat own {};
  struct stat model {};
  if (lstat(path.c_str(), &own) != 0 || S_ISLNK(own.st_mode) || (own.st_mode & writing) == 0 ||
      stat(folder.c_str(), &model) != 0)
    return;
  chmod(path.c_str(), own.st_mode & ALLPERMS & ~(writing & ~model.st_mode));
}

Result<> let_read(GroupId group, const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode) ||
      grants(status, group, rights_to_use(status)))
    return {};
  return give_to_group(path, status, group);
}

}  // namespace gpuready::os
