#include "os/rights.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>

#include "base/text.hpp"

namespace gpuready::os {
namespace {

/// Access control lists are among them.
bool copy_extended_attributes(const std::string& from, const std::string& to) {
  constexpr std::size_t largest = 65536;
  std::string names(largest, '\0');
  names.resize(static_cast<std::size_t>(
      std::max<ssize_t>(listxattr(from.c_str(), names.data(), largest), 0)));
  std::string value(largest, '\0');
  return std::ranges::all_of(split(names, '\0'), [&](std::string_view name) {
    const std::string key(name);
    const ssize_t size = getxattr(from.c_str(), key.c_str(), value.data(), largest);
    return size < 0 ||
           setxattr(to.c_str(), key.c_str(), value.data(), static_cast<std::size_t>(size), 0) == 0;
  });
}

}  // namespace

bool copy_rights(const std::string& from, const std::string& to) {
  struct stat status {};
  if (stat(from.c_str(), &status) != 0) return false;
  const bool has_owner = chown(to.c_str(), status.st_uid, status.st_gid) == 0;
  const bool has_mode = chmod(to.c_str(), status.st_mode) == 0;
  return copy_extended_attributes(from, to) && has_owner && has_mode && status.st_nlink == 1;
}

void copy_time(const std::string& from, const std::string& to) {
  struct stat status {};
  if (stat(from.c_str(), &status) != 0) return;
  const std::array times = {status.st_atim, status.st_mtim};
  utimensat(AT_FDCWD, to.c_str(), times.data(), 0);
}

void make_private(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0)
    chmod(path.c_str(), status.st_mode & S_IRWXU);
}

void give_to_owner_of(const std::string& folder, const std::string& path) {
  struct stat status {};
  if (geteuid() != 0 || stat(folder.c_str(), &status) != 0) return;
  [[maybe_unused]] const int ignored = lchown(path.c_str(), status.st_uid, status.st_gid);
}

ReadableLike::ReadableLike(const std::string& folder) : before_(umask(0)) {
  constexpr mode_t reading = S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH;
  struct stat status {};
  umask(stat(folder.c_str(), &status) == 0 ? before_ & ~(status.st_mode & reading) : before_);
}

ReadableLike::~ReadableLike() { umask(before_); }

}  // namespace gpuready::os
