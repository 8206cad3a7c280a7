#include "os/files.hpp"

#include <random>

#include "base/url.hpp"
#include "os/files_internal.hpp"
#include "os/platform.hpp"
#include "os/rights.hpp"

namespace gpuready::os {
namespace {

std::string_view separators() { return platform().is_windows ? "\\/" : "/"; }

bool is_separator(char c) { return separators().find(c) != std::string_view::npos; }

constexpr std::string_view draft_suffix = ".gpuready-draft";

std::string unique_suffix() {
  std::random_device random;
  return lower(hex(random(), 8));
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view relative) {
  std::string path(folder);
  if (relative.empty()) return path;
  if (!path.empty() && !is_separator(path.back())) path += platform().path_separator;
  for (const char c : relative) path += c == '/' ? platform().path_separator : c;
  return path;
}

std::string resolve_path(std::string_view folder, std::string_view path) {
  return join_path(is_absolute(path) ? "" : folder, path);
}

std::string parent_path(std::string_view path) {
  const auto last = path.find_last_of(separators());
  if (last == std::string_view::npos) return {};
  const bool at_root = last == 0 || (platform().is_windows && path[last - 1] == ':');
  return std::string(path.substr(0, at_root ? last + 1 : last));
}

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.find_last_of(separators()) + 1));
}

bool is_absolute(std::string_view path) {
  if (!platform().is_windows) return path.starts_with('/');
  return path.size() >= 3 && ((path[1] == ':' && is_separator(path[2])) ||
                              (is_separator(path[0]) && is_separator(path[1])));
}

bool is_within(std::string_view path, std::string_view folder) {
  const std::string_view start = path.substr(0, folder.size());
  if (platform().ignores_case ? lower(start) != lower(folder) : start != folder) return false;
  return path.size() == folder.size() || is_separator(path[folder.size()]) ||
         (!folder.empty() && is_separator(folder.back()));
}

bool same_name(std::string_view a, std::string_view b) {
  return platform().ignores_case ? lower(a) == lower(b) : a == b;
}

std::string start_of_file(const std::string& path, std::size_t most) {
  const auto file = MappedFile::open(path);
  return file ? std::string(file->bytes().substr(0, most)) : "";
}

std::string nearest_existing(std::string path) {
  while (!exists(path) && parent_path(path) != path) path = parent_path(path);
  return path;
}

std::string canonical_path(const std::string& path) {
  const std::string whole = absolute_path(path);
  const std::string existing = nearest_existing(whole);
  const std::size_t rest =
      std::min(whole.find_first_not_of(separators(), existing.size()), whole.size());
  return join_path(real_path(existing), whole.substr(rest));
}

std::vector<Entry> list_folder(const std::string& folder) {
  auto entries = internal::read_folder(folder);
  std::erase_if(entries, [](const Entry& e) { return e.name == "." || e.name == ".."; });
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.name < b.name; });
  return entries;
}

Strings names_in(const std::string& folder) {
  Strings names;
  for (Entry& entry : list_folder(folder)) names.push_back(std::move(entry.name));
  return names;
}

std::uint64_t size_of_tree(const std::string& folder) {
  std::uint64_t size = 0;
  for (const Entry& entry : list_folder(folder)) {
    size += entry.is_folder ? size_of_tree(join_path(folder, entry.name)) : entry.size;
  }
  return size;
}

bool on_same_volume(const std::string& a, const std::string& b) {
  const auto first = volume_of(a);
  const auto second = volume_of(b);
  return first && second && first->id == second->id;
}

Result<std::string> read_file(const std::string& path) {
  TRY_SET(std::string bytes, internal::read_up_to(path, largest_text_file));
  if (bytes.size() > largest_text_file) {
    return bad_input(say("{} is larger than {}, so it cannot be the right file.", path,
                         format_bytes(largest_text_file)));
  }
  return bytes;
}

Result<> make_folders(const std::string& folder) {
  if (folder.empty() || is_folder(folder)) return {};
  if (parent_path(folder) != folder) TRY(make_folders(parent_path(folder)));
  if (internal::make_folder(folder, internal::Rights::inherited)) return {};
  const std::string cause = internal::last_error();
  if (is_folder(folder)) return {};
  return fail(say("Cannot make the folder {}: {}", folder, cause));
}

Result<> write_file(const std::string& path, std::string_view bytes, Access access) {
  TRY(make_folders(parent_path(path)));
  const std::string draft = (path + "." + unique_suffix()).append(draft_suffix);
  const bool is_written = internal::write_new(draft, bytes, access);
  if (is_written && access == Access::as_before) copy_rights(path, draft);
  if (is_written && internal::rename_over(draft, path)) return {};
  Failure failure = internal::cannot_write(path);
  internal::remove_entry(draft);
  return failure;
}

Result<> replace_entry(const std::string& from, const std::string& to) {
  if (internal::rename_over(from, to)) return {};
  return internal::cannot_write(to);
}

bool is_draft(std::string_view name) { return name.ends_with(draft_suffix); }

void remove_drafts(const std::string& folder) {
  for (const std::string& name : names_in(folder)) {
    if (is_draft(name)) internal::remove_entry(join_path(folder, name));
  }
}

Result<> link_or_copy(const std::string& from, const std::string& to) {
  TRY(make_folders(parent_path(to)));
  TRY(remove_tree(to));
  if (add_name(real_path(from), to)) return {};
  TRY_SET(const MappedFile file, MappedFile::open(from));
  return write_file(to, file.bytes(), is_program(from) ? Access::program : Access::usual);
}

Result<> remove_tree(const std::string& path, const std::string& trash) {
  if (internal::is_real_folder(path)) {
    for (const Entry& entry : list_folder(path))
      TRY(remove_tree(join_path(path, entry.name), trash));
  } else if (!trash.empty() && platform().is_windows &&
             !internal::remove_entry(path, internal::Wait::no)) {
    TRY(make_folders(trash));
    return move_entry(path, join_path(trash, unique_suffix()));
  }
  if (internal::remove_entry(path)) return {};
  return fail(say("Cannot remove {}: {}", path, internal::last_error()),
              say("Close the programs that use it, such as an IDE or Jupyter, and try again."));
}

void empty_trash(const std::string& trash) {
  for (const std::string& name : names_in(trash))
    internal::remove_entry(join_path(trash, name), internal::Wait::no);
  remove_empty_folder(trash);
}

bool remove_empty_folder(const std::string& folder) {
  return internal::is_real_folder(folder) && internal::remove_entry(folder);
}

Result<std::string> make_own_folder(const std::string& stem) {
  std::string path = stem + unique_suffix();
  if (!internal::make_folder(path, internal::Rights::own)) return internal::cannot_write(path);
  return path;
}

Result<TemporaryFolder> TemporaryFolder::make(const std::string& parent) {
  TRY(make_folders(parent));
  const std::string path = join_path(parent, "gpuready-" + unique_suffix());
  if (!internal::make_folder(path, internal::Rights::temporary))
    return internal::cannot_write(path);
  TemporaryFolder folder;
  folder.path_.reset(new std::string(path), [](const std::string* made) {
    (void)remove_tree(*made);
    delete made;
  });
  return folder;
}

std::string file_url(const std::string& absolute_path) {
  const std::string path =
      platform().is_windows ? replace_all(absolute_path, "\\", "/") : absolute_path;
  // A network path brings its own host; a drive letter needs a slash before it.
  std::string url = path.starts_with("//")  ? "file:"
                    : path.starts_with('/') ? "file://"
                                            : "file:///";
  for (const char c : path) {
    const bool is_plain = is_alphanumeric(c) || contains("/:-._~", {&c, 1});
    url += is_plain ? std::string(1, c) : '%' + hex(static_cast<unsigned char>(c), 2);
  }
  return url;
}

std::string path_of_url(const std::string& url) {
  if (!url.starts_with("file:")) return {};
  std::string path = unescape_url(url.substr(5, url.find_first_of("?#") - 5));
  if (path.starts_with("//localhost/")) path.erase(0, 11);
  if (path.starts_with("///")) path.erase(0, 2);
  // "/C:/folder"
  if (platform().is_windows && path.size() > 2 && path[2] == ':') path.erase(0, 1);
  return path;
}

}  // namespace gpuready::os
