#include "os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include <sys/syscall.h>
#include "os/files_internal.hpp"
#include "os/posix/descriptor.hpp"
#include "os/process.hpp"

namespace gpuready::os {

namespace internal {

std::string last_error() {
  // The C library would speak the user's language only where that locale is installed.
  switch (const int code = errno) {
    case ENOENT: return say("No such file or directory").str();
    case EACCES: return say("Permission denied").str();
    case EPERM: return say("Operation not permitted").str();
    case ENOTDIR: return say("Not a directory").str();
    case EISDIR: return say("Is a directory").str();
    case EROFS: return say("Read-only file system").str();
    case ENOSPC: return say("No space left on device").str();
    case EDQUOT: return say("Disk quota exceeded").str();
    default: return std::strerror(code);
  }
}

std::vector<Entry> read_folder(const std::string& folder) {
  std::vector<Entry> entries;
  DIR* const stream = opendir(folder.c_str());
  if (stream == nullptr) return entries;
  while (const dirent* entry = readdir(stream)) {
    struct stat status {};
    fstatat(dirfd(stream), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    entries.push_back(
        {entry->d_name, S_ISDIR(status.st_mode), static_cast<std::uint64_t>(status.st_size)});
  }
  closedir(stream);
  return entries;
}

bool make_folder(const std::string& folder, Rights rights) {
  return mkdir(folder.c_str(), rights == Rights::inherited ? 0777 : 0700) == 0;
}

bool remove_entry(const std::string& path, Wait /*wait*/) {
  return std::remove(path.c_str()) == 0 || errno == ENOENT;
}

bool is_real_folder(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool write_new(const std::string& path, std::string_view bytes, Access access) {
  const mode_t mode = access == Access::own ? 0600 : access == Access::program ? 0777 : 0666;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  return file && write_all(file.get(), bytes) && fsync(file.get()) == 0;
}

bool rename_over(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

Result<std::string> read_up_to(const std::string& path, std::uint64_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return cannot_read(path);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= limit) {
    // Only a pipe or a terminal makes it wait.
    while (!is_readable(file.get())) TRY(check_interrupt());
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) break;
    if (count < 0) return cannot_read(path);
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace internal

std::string absolute_path(const std::string& path) {
  std::error_code error;
  std::string result = std::filesystem::absolute(path, error).lexically_normal();
  if (result.size() > 1 && result.ends_with('/')) result.pop_back();
  return error ? path : result;
}

FileKind kind_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return FileKind::missing;
  return S_ISDIR(status.st_mode) ? FileKind::folder : FileKind::file;
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

bool is_link(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

bool is_device(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode));
}

bool is_link_loop(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 && errno == ELOOP;
}

bool is_denied(const std::string& path) {
  return access(path.c_str(), R_OK) != 0 && errno == EACCES;
}

std::string stamp_of(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) return {};
  return std::to_string(status.st_size) + ' ' + std::to_string(status.st_mtim.tv_sec) + '.' +
         std::to_string(status.st_mtim.tv_nsec);
}

Result<FileWriter> FileWriter::create(const std::string& path) {
  TRY(make_folders(parent_path(path)));
  internal::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) return internal::cannot_write(path);
  FileWriter writer;
  writer.path_ = path;
  writer.handle_ = std::make_shared<internal::Descriptor>(std::move(file));
  return writer;
}

Result<> FileWriter::add(std::string_view bytes) const {
  if (internal::write_all(static_cast<internal::Descriptor*>(handle_.get())->get(), bytes))
    return {};
  return internal::cannot_write(path_);
}

Result<> move_entry(const std::string& from, const std::string& to) {
  errno = EEXIST;
  if (struct stat status{};
      lstat(to.c_str(), &status) == 0 || std::rename(from.c_str(), to.c_str()) != 0)
    return fail(say("Cannot move {} to {}: {}", from, to, internal::last_error()));
  return {};
}

bool exchange_entries(const std::string& a, const std::string& b) {
  // By number, since glibc 2.17 and its headers know neither renameat2 nor RENAME_EXCHANGE.
#if defined(__x86_64__)
  constexpr long renameat2_call = 316;
#else
  constexpr long renameat2_call = SYS_renameat2;
#endif
  constexpr unsigned exchange = 2;
  return syscall(renameat2_call, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), exchange) == 0;
}

bool add_name(const std::string& path, const std::string& second_name) {
  return linkat(AT_FDCWD, path.c_str(), AT_FDCWD, second_name.c_str(), 0) == 0;
}

Result<> link_beside(const std::string& name, const std::string& link) {
  if (symlink(name.c_str(), link.c_str()) != 0) return internal::cannot_write(link);
  return {};
}

Result<> write_into(const std::string& path, std::string_view bytes) {
  const internal::Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0 || !internal::write_all(file.get(), bytes))
    return internal::cannot_write(path);
  if (S_ISREG(status.st_mode) &&
      (ftruncate(file.get(), static_cast<off_t>(bytes.size())) != 0 || fsync(file.get()) != 0))
    return internal::cannot_write(path);
  return {};
}

bool is_program(const std::string& path) {
  return is_file(path) && access(path.c_str(), X_OK) == 0;
}

bool is_writable(const std::string& folder) { return access(folder.c_str(), W_OK) == 0; }

std::optional<Volume> volume_of(const std::string& path) {
  const std::string existing = nearest_existing(path);
  struct stat status {};
  struct statvfs space {};
  if (stat(existing.c_str(), &status) != 0 || statvfs(existing.c_str(), &space) != 0) {
    return std::nullopt;
  }
  return Volume{std::to_string(status.st_dev), space.f_bavail * space.f_frsize};
}

Result<MappedFile> MappedFile::open(const std::string& path) {
  const internal::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return internal::cannot_read(path);
  MappedFile mapped;
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return mapped;
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return internal::cannot_read(path);
  mapped.mapping_.reset(start, [size](void* address) { munmap(address, size); });
  mapped.bytes_ = {static_cast<const char*>(start), size};
  return mapped;
}

void set_current_folder(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::current_path(folder, ignored);
}

std::string system_temporary_folder() {
  std::error_code error;
  const std::string folder = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : absolute_path(folder);
}

Result<> link_folder(const std::string& folder, const std::string& link) {
  TRY(make_folders(parent_path(link)));
  if (symlink(folder.c_str(), link.c_str()) != 0) return internal::cannot_write(link);
  return {};
}

}  // namespace gpuready::os
