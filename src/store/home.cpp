#include "store/home.hpp"

#include "base/encoding.hpp"
#include "base/sha256.hpp"
#include "model/stored.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/rights.hpp"

namespace gpuready::store {
namespace {

constexpr int record_format = 1;
constexpr std::string_view record_suffix = ".json";

/// A record is a small file that points to a folder. One file each means that runs for different
/// environments never write to the same file.
std::optional<std::string> read_pointer(const std::string& file, std::string_view kind) {
  const Value json = os::read_file(file).and_then(parse_json).value_or(Value());
  if (!check_stored_document(json, kind, record_format)) return std::nullopt;
  return json["folder"].text();
}

Result<> write_pointer(const std::string& file, std::string_view kind, const std::string& folder) {
  if (read_pointer(file, kind) == folder) return {};
  Value json = stored_document(kind, record_format);
  json.add("folder", folder);
  return os::write_file(file, to_json_text(json));
}

/// The same for any two spellings of a name or path.
std::string key_of(const std::string& text) {
  return sha256(os::platform().ignores_case ? lower(text) : text).substr(0, 16);
}

}  // namespace

Result<Home> Home::find(const os::Environment& environment) {
  if (const std::string home = environment.text("GPUREADY_HOME"); !home.empty()) {
    return Home(os::absolute_path(home));
  }
  const std::string data = os::user_data_folder(environment);
  if (data.empty()) {
    return fail(say("This user has no home folder."),
                say("Set GPUREADY_HOME to a folder for gpuready."));
  }
  return Home(os::absolute_path(os::join_path(data, "gpuready")));
}

std::string Home::default_prefix(const std::string& name) const {
  return os::join_path(folder_, "envs/" + name);
}

std::string Home::default_cache() const { return os::join_path(folder_, "cache"); }

std::string Home::record_file(const std::string& name) const {
  return os::join_path(folder_, "names/" + name).append(record_suffix);
}

std::vector<Installation> Home::installations() const {
  std::vector<Installation> all;
  for (const std::string& file : os::names_in(os::join_path(folder_, "names"))) {
    if (!file.ends_with(record_suffix)) continue;
    if (auto one = installation(file.substr(0, file.size() - record_suffix.size())))
      all.push_back(*one);
  }
  return all;
}

std::optional<Installation> Home::installation(const std::string& name) const {
  const auto prefix = read_pointer(record_file(name), "name");
  if (!prefix) return std::nullopt;
  const auto manifest = load_manifest(*prefix).value_or(std::nullopt);
  // The folder was deleted by hand, and another environment has been made there since.
  if (manifest && !os::same_name(manifest->name, name)) return std::nullopt;
  return Installation{name, *prefix, manifest};
}

Result<Installation> Home::require(const std::string& name) const {
  TRY(check_name(name));
  if (auto found = installation(name)) return *found;
  const std::string known = names();
  return bad_input(
      say("There is no environment called {}.", name),
      known.empty() ? say("gpuready has not made any.") : say("There are: {}.", known));
}

std::string Home::names() const {
  Strings all;
  for (const Installation& one : installations()) all.push_back(one.name);
  return join(all, ", ");
}

Result<> Home::remember(const std::string& name, const std::string& prefix) const {
  return write_pointer(record_file(name), "name", prefix);
}

Result<> Home::forget(const std::string& name) const { return os::remove_tree(record_file(name)); }

std::string Home::project_file(const std::string& path) const {
  return os::join_path(folder_, "projects/" + key_of(path)).append(record_suffix);
}

std::optional<Installation> Home::of_project(const std::string& path) const {
  const auto prefix = read_pointer(project_file(path), "project");
  const auto manifest = prefix ? load_manifest(*prefix).value_or(std::nullopt) : std::nullopt;
  // The environment may have been removed, and another made in its folder.
  if (!manifest || !manifest->project || !os::same_name(manifest->project->path, path))
    return std::nullopt;
  return Installation{manifest->name, *prefix, manifest};
}

std::optional<Installation> Home::of_project_around(const std::string& path) const {
  for (std::string place = os::real_path(os::absolute_path(path));;
       place = os::parent_path(place)) {
    if (auto found = of_project(place)) return found;
    if (place.empty() || os::parent_path(place) == place) return std::nullopt;
  }
}

Result<> Home::remember_project(const std::string& path, const std::string& prefix) const {
  return write_pointer(project_file(path), "project", prefix);
}

Strings Home::caches() const {
  const std::string records = os::join_path(folder_, "caches");
  Strings found;
  for (const std::string& file : os::names_in(records)) {
    const auto cache = read_pointer(os::join_path(records, file), "cache");
    if (cache && os::is_folder(*cache)) found.push_back(*cache);
  }
  return found;
}

Result<> Home::remember_cache(const std::string& cache) const {
  return write_pointer(os::join_path(folder_, "caches/" + key_of(cache)).append(record_suffix),
                       "cache", cache);
}

Result<> Home::check_writable() const {
  const std::string existing = os::nearest_existing(folder_);
  if (os::is_folder(existing) && os::is_writable(existing)) return {};
  return fail(say("gpuready cannot keep its files in {}, because you may not write to {}.", folder_,
                  existing),
              say("Set GPUREADY_HOME to a folder for gpuready."));
}

Result<os::FileLock> Home::lock(const std::string& prefix) const {
  TRY(check_writable());
  TRY_SET(const auto lock, os::FileLock::try_take(os::join_path(
                               folder_, "locks/" + key_of(os::canonical_path(prefix)))));
  if (lock) return *lock;
  return locked_out(
      say("Another gpuready is working on {}.", prefix),
      say("Wait for it to finish. If it was killed on another machine, wait a minute."));
}

Result<> make_cache(const Home& home, const std::string& cache) {
  const bool is_new = !os::exists(cache);
  TRY(os::make_folders(cache));
  if (is_new) os::make_private(cache);
  return home.remember_cache(cache);
}

Result<> check_name(const std::string& name) {
  constexpr std::size_t longest = 64;
  const std::string stem = lower(split(name, '.').front());
  const bool is_device =
      has(words("con", "prn", "aux", "nul"), stem) ||
      (stem.size() == 4 && has(words("com", "lpt"), stem.substr(0, 3)) && is_digit(stem[3]));
  if (name.empty() || code_points(name).size() > longest || is_device || printable(name) != name ||
      name.find_first_of("/\\:*?\"<>|\t\n") != std::string::npos || trim(name) != name ||
      name.starts_with('.') || name.ends_with('.')) {
    return bad_input(
        say("\"{}\" cannot be an environment's name.", name),
        say("A name must do as a folder's name and have at most {} characters. To choose "
            "the folder itself, use --prefix.",
            longest));
  }
  return {};
}

std::string bundled_folder(const std::string& program) {
  std::string beside = os::parent_path(os::real_path(program));
  const std::string name = lower(os::file_name(beside));
  if (name != "bin" && name != "scripts") return beside;
  const std::string prefix = os::parent_path(beside);
  Strings prefixes = {prefix};
  // pip --user on Windows puts programs in Python\Python310\Scripts, and their data in Python.
  if (const std::string above = os::parent_path(prefix); os::file_name(above) == "Python")
    prefixes.push_back(above);
  for (const std::string& one : prefixes) {
    std::string folder = os::join_path(one, "libexec/gpuready");
    if (os::is_folder(folder)) return folder;
  }
  return beside;
}

}  // namespace gpuready::store
