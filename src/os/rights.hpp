#pragma once

#include <string>

/// Who owns a file and who may read it, which an edit must not change.
namespace gpuready::os {

/// Gives `to` the owner, the rights and the extended attributes of `from`. False if that is not
/// enough for `to` to take its place: the owner could not be set, or `from` has other names.
bool copy_rights(const std::string& from, const std::string& to);
void copy_time(const std::string& from, const std::string& to);

/// Takes away every other user's right to the file or folder.
void make_private(const std::string& path);
/// Under sudo, what is made in a user's folder becomes that user's.
void give_to_owner_of(const std::string& folder, const std::string& path);

/// While it lives, whoever may read `folder` may also read what this process and its children make,
/// whatever the umask is. On Windows a file takes its folder's rights anyway.
class ReadableLike {
 public:
  explicit ReadableLike(const std::string& folder);
  ReadableLike(const ReadableLike&) = delete;
  ReadableLike& operator=(const ReadableLike&) = delete;
  ~ReadableLike();  // NOLINT(performance-trivially-destructible): it is not so on Linux.

 private:
  unsigned before_ = 0;
};

}  // namespace gpuready::os
