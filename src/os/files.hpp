#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/text.hpp"

/// Paths are UTF-8 strings.
namespace gpuready::os {

/// `relative` may use '/' on every system.
std::string join_path(std::string_view folder, std::string_view relative);
/// `path` itself if it is absolute, and otherwise joined to `folder`.
std::string resolve_path(std::string_view folder, std::string_view path);
std::string parent_path(std::string_view path);
std::string file_name(std::string_view path);
bool is_absolute(std::string_view path);
/// Without "." or ".." parts or a trailing separator. Links are not followed.
std::string absolute_path(const std::string& path);
/// Whether the absolute `path` is `folder` or lies under it, going by their text.
bool is_within(std::string_view path, std::string_view folder);

/// Whether two paths, or two names of variables, are the same to this system.
bool same_name(std::string_view a, std::string_view b);
/// With every link followed; the path itself if that cannot be done.
std::string real_path(const std::string& path);

/// The same for every spelling of a path, whether or not its end exists yet.
std::string canonical_path(const std::string& path);
inline bool same_place(const std::string& a, const std::string& b) {
  return same_name(canonical_path(a), canonical_path(b));
}

enum class FileKind { missing, file, folder };
/// Follows links.
FileKind kind_of(const std::string& path);
inline bool exists(const std::string& path) { return kind_of(path) != FileKind::missing; }
inline bool is_file(const std::string& path) { return kind_of(path) == FileKind::file; }
inline bool is_folder(const std::string& path) { return kind_of(path) == FileKind::folder; }
bool is_link(const std::string& path);
/// A pipe, a terminal or the like, which keeps nothing that writing could destroy. Follows links.
bool is_device(const std::string& path);
/// Something has this name, if only a link that leads nowhere.
inline bool is_taken(const std::string& path) { return exists(path) || is_link(path); }
/// Whether following the path's links goes round in a circle.
bool is_link_loop(const std::string& path);
/// It is there, and this user may not read it.
bool is_denied(const std::string& path);
/// Changes when the file or link is written, and not when it is moved. Empty for a folder.
std::string stamp_of(const std::string& path);
bool is_program(const std::string& path);
/// Whether this user may make a folder in `folder`.
bool is_writable(const std::string& folder);
/// `path` itself, or the closest folder above it that exists.
std::string nearest_existing(std::string path);

struct Entry {
  std::string name;
  /// A real folder, not a link to one.
  bool is_folder = false;
  std::uint64_t size = 0;
};
/// Sorted by name; empty if the folder cannot be read.
std::vector<Entry> list_folder(const std::string& folder);
Strings names_in(const std::string& folder);
std::uint64_t size_of_tree(const std::string& folder);

struct Volume {
  std::string id;
  std::uint64_t free_bytes = 0;
};
/// The drive that holds `path`, or would hold it once it is made.
std::optional<Volume> volume_of(const std::string& path);
bool on_same_volume(const std::string& a, const std::string& b);

/// A file's bytes, read on demand.
class MappedFile {
 public:
  static Result<MappedFile> open(const std::string& path);
  std::string_view bytes() const { return bytes_; }

 private:
  std::shared_ptr<const void> mapping_;
  std::string_view bytes_;
};

constexpr std::uint64_t largest_text_file = 16 * mebibyte;
/// Refuses a file over `largest_text_file`.
Result<std::string> read_file(const std::string& path);

/// The first `most` bytes; empty if there is no such file. It never waits, even for a pipe.
std::string start_of_file(const std::string& path, std::size_t most = mebibyte);

/// Writes a new file piece by piece.
class FileWriter {
 public:
  static Result<FileWriter> create(const std::string& path);
  Result<> add(std::string_view bytes) const;

 private:
  std::string path_;
  std::shared_ptr<void> handle_;
};

/// Renames a file, link or folder on one drive. `to` must be free.
Result<> move_entry(const std::string& from, const std::string& to);
/// Gives two entries of one drive each other's names in one step. False, with nothing changed,
/// where the system or the drive cannot.
bool exchange_entries(const std::string& a, const std::string& b);
/// Renames a file or link over another in one step, so that the name `to` is never free.
Result<> replace_entry(const std::string& from, const std::string& to);
/// A hard link to the entry itself, even if that is a link. False where the drive has none, and
/// on Windows for a file in use.
bool add_name(const std::string& path, const std::string& second_name);
/// A link to `name` in the same folder: symbolic on Linux, hard on Windows.
Result<> link_beside(const std::string& name, const std::string& link);

Result<> make_folders(const std::string& folder);
/// For a place that users share: makes a folder, named `stem` and a random ending, that no other
/// user may enter.
Result<std::string> make_own_folder(const std::string& stem);
/// Who may use a new file. On Windows it is everyone who may use its folder, unless it is `own`.
/// With `as_before` it has the rights of the file that it replaces, if there is one.
enum class Access { usual, program, own, as_before };

/// The file has its old content or the new one, even if the power fails. Makes its folder.
Result<> write_file(const std::string& path, std::string_view bytes, Access access = Access::usual);
/// Writes into what is there, so that it stays the same file, pipe or device.
Result<> write_into(const std::string& path, std::string_view bytes);
/// Removes what `write_file` was writing in this folder when it was killed. Nobody else may be
/// writing there.
void remove_drafts(const std::string& folder);
bool is_draft(std::string_view name);
/// Gives `from` a second name, or copies it where the drive has no hard links.
Result<> link_or_copy(const std::string& from, const std::string& to);
/// Removes a file or a folder and all under it, never following a link. A missing path is fine.
/// Windows deletes no name of a file that a program has loaded, even by another name. Such a file
/// is moved to `trash`, a folder on the same drive, if one is given.
Result<> remove_tree(const std::string& path, const std::string& trash = {});
/// Removes what is no longer in use from such a folder.
void empty_trash(const std::string& trash);
bool remove_empty_folder(const std::string& folder);

/// Held by one process at a time, also among the machines that share a file system. It is free
/// once that process has died: at once on its own machine, and within a minute on the others.
class FileLock {
 public:
  /// Holds no value when another process has the lock.
  static Result<std::optional<FileLock>> try_take(const std::string& path);

 private:
  std::shared_ptr<void> handle_;
};

/// A new, private folder under `parent`, removed with this object.
class TemporaryFolder {
 public:
  static Result<TemporaryFolder> make(const std::string& parent);
  const std::string& path() const { return *path_; }

 private:
  std::shared_ptr<const std::string> path_;
};

std::string system_temporary_folder();
void set_current_folder(const std::string& folder);

std::string file_url(const std::string& absolute_path);
/// The path in a file: address. Empty for any other kind of address.
std::string path_of_url(const std::string& url);

/// Makes `link` another name for the absolute `folder`: a symbolic link on Linux, and on Windows a
/// junction, which needs no special rights. `link` must be free.
Result<> link_folder(const std::string& folder, const std::string& link);

}  // namespace gpuready::os
