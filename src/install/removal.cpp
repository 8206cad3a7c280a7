#include "install/removal.hpp"

#include "install/connections.hpp"
#include "install/layout.hpp"

namespace gpuready::install {

namespace {

/// Environments share their files with the cache and so with each other, and one may be running.
std::string trash_of(const std::string& cache) { return os::join_path(cache, "trash"); }

}  // namespace

bool is_installers_entry(const std::string& entry) {
  const std::string name = lower(entry);
  const auto ends = [&](std::string_view end) { return name.ends_with(end); };
  return has(words("bin", "compiler_compat", "conda-meta", "dlls", "etc", "include", "lib", "lib64",
                   "library", "libs", "license_python.txt", "man", "nvvm", "python.exe",
                   "pythonw.exe", "pyvenv.cfg", "sbin", "scripts", "share", "ssl", "targets",
                   "tools", layout::lock),
             name) ||
         std::ranges::any_of(words(".dll", ".pdb", "-linux-gnu"), ends);
}

Result<Strings> remove_contents(const std::string& prefix, const Manifest& manifest) {
  Strings kept;
  os::remove_drafts(prefix);
  os::empty_trash(trash_of(manifest.cache));
  for (const std::string& entry : os::names_in(prefix)) {
    if (entry == layout::own_folder) continue;
    if (manifest.entries.empty() ? is_installers_entry(entry)
                                 : has(manifest.entries, entry) || entry == layout::lock) {
      TRY(os::remove_tree(os::join_path(prefix, entry), trash_of(manifest.cache)));
    } else {
      kept.push_back(entry);
    }
  }
  return kept;
}

Result<Strings> remove_environment(const Home& home, const Installation& installation) {
  const std::string& prefix = installation.prefix;
  TRY_SET(const os::FileLock lock, home.lock(prefix));
  TRY_SET(std::optional<Manifest> manifest, load_manifest(prefix));
  if (manifest) {
    manifest->state = State::incomplete;
    manifest->done.clear();
    // A full disk is a common reason to remove an environment, and must not prevent it.
    (void)save_manifest(prefix, *manifest);
    TRY(remove_contents(prefix, *manifest));
  }
  // A run that was killed here may have left this folder without its manifest.
  TRY(os::remove_tree(os::join_path(prefix, layout::own_folder)));
  TRY(disconnect(home, installation.name, prefix));
  const Strings kept = os::names_in(prefix);
  if (kept.empty()) os::remove_empty_folder(prefix);
  TRY(home.forget(installation.name));
  return kept;
}

Result<> remove_caches(const Home& home) {
  std::vector<os::FileLock> locks;
  for (const Installation& one : home.installations()) {
    TRY_SET(locks.emplace_back(), home.lock(one.prefix));
  }
  for (const std::string& cache : home.caches()) {
    for (const char* part : {"fetched", "conda", "downloads", "pip", "tools", "uv"})
      TRY(os::remove_tree(os::join_path(cache, part), trash_of(cache)));
    os::empty_trash(trash_of(cache));
    os::remove_empty_folder(cache);
  }
  return {};
}

}  // namespace gpuready::install
