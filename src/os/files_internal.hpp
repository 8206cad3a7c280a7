#pragma once

#include "os/files.hpp"

/// What each system supplies to the shared half of files.hpp.
namespace gpuready::os::internal {

/// The system's words for the call that failed last.
std::string last_error();
std::vector<Entry> read_folder(const std::string& folder);
/// `temporary` is `own` on Linux. On Windows it is `inherited`, since a file that is moved out of
/// the folder keeps its rights.
enum class Rights { inherited, temporary, own };
/// Fails if the folder exists.
bool make_folder(const std::string& folder, Rights rights);
/// Whether to wait for a file that another program holds, on Windows.
enum class Wait { no, yes };
/// Removes a file, a link or an empty folder. True as well if there was nothing.
bool remove_entry(const std::string& path, Wait wait = Wait::yes);
bool is_real_folder(const std::string& path);
/// Makes the file, and flushes it to the disk.
bool write_new(const std::string& path, std::string_view bytes, Access access);
bool rename_over(const std::string& from, const std::string& to);
/// Reads until the end of the file, or until it has more than `limit` bytes.
Result<std::string> read_up_to(const std::string& path, std::uint64_t limit);

inline Failure cannot_read(const std::string& path) {
  const std::string cause = last_error();
  if (is_folder(path)) return bad_input(say("{} is a folder, not a file.", path));
  return bad_input(say("Cannot read {}: {}", path, cause));
}

inline Failure cannot_write(const std::string& path) {
  return fail(say("Cannot write {}: {}", path, last_error()));
}

}  // namespace gpuready::os::internal
