#include <set>

#include "inspect/loader.hpp"
#include "inspect/reading.hpp"
#include "os/settings.hpp"

namespace gpuready::inspect {
namespace {

/// $ORIGIN is the folder by which the loader reached the file, without following links.
void add_search_path(std::vector<Folder>& order, std::string_view list, const std::string& holder,
                     Place place) {
  std::set<std::string_view> seen;
  for (const std::string_view entry : split(list, ':')) {
    if (!seen.insert(entry).second) continue;
    std::string folder = replace_all(entry, "${ORIGIN}", "$ORIGIN");
    folder = replace_all(folder, "$ORIGIN", os::parent_path(holder));
    // An empty entry is the current folder.
    if (!os::is_absolute(folder)) folder = os::absolute_path(folder.empty() ? "." : folder);
    order.push_back({folder, place});
  }
}

}  // namespace

std::vector<Folder> linux_search_order(const SearchRules& rules, const Module& asker) {
  std::vector<Folder> order;
  const auto runpath_of = [](const Module& module) {
    return module.library ? module.library->contents.runpath : std::nullopt;
  };
  // RPATH is inherited all the way from the program, unless the asker has a RUNPATH.
  for (const Module* module = &asker; module != nullptr && !runpath_of(asker);
       module = module->parent) {
    if (module->library && module->library->contents.rpath && !runpath_of(*module))
      add_search_path(order, *module->library->contents.rpath, module->path, Place::rpath);
  }
  if (const std::string list = rules.environment.text("LD_LIBRARY_PATH"); !list.empty())
    add_search_path(order, replace_all(list, ";", ":"), rules.python.program, Place::library_path);
  if (const auto runpath = runpath_of(asker))
    add_search_path(order, *runpath, asker.path, Place::runpath);
  order.push_back({"", Place::cache});
  // Which of these glibc was built with depends on the distribution.
  const std::string multiarch = "/lib/" + rules.python.architecture + "-linux-gnu";
  for (const std::string& folder : os::is_folder("/usr" + multiarch)
                                       ? Strings{multiarch, "/usr" + multiarch, "/lib", "/usr/lib"}
                                       : Strings{"/lib64", "/usr/lib64"})
    order.push_back({folder, Place::system_folder});
  return order;
}

std::vector<Folder> windows_search_order(const SearchRules& rules, const Module& asker) {
  const Python& python = rules.python;
  const Strings system = os::windows_folders();
  std::vector<Folder> order;
  if (asker.through_python) order.push_back({asker.own_folder, Place::own_folder});
  // From 3.8, Python asks for a search without PATH. A Store app never has any other.
  const bool is_packaged = contains(lower(python.program), "\\windowsapps\\");
  const bool is_safe = is_packaged || (asker.through_python && python.version >= Version{3, 8});
  if (is_safe || !asker.through_python)
    order.push_back({os::parent_path(python.program), Place::python_folder});
  if (is_safe) {
    for (const std::string& folder : rules.added_folders)
      order.push_back({folder, Place::added_folder});
    order.push_back({system.at(0), Place::system_folder});
    return order;
  }
  for (const std::string& folder : system) order.push_back({folder, Place::system_folder});
  order.push_back({os::absolute_path("."), Place::current_folder});
  // conda-forge's Python 3.5 and 3.6 put this first on PATH themselves.
  if (python.kind == PythonKind::conda && python.version < Version{3, 7})
    order.push_back({os::join_path(python.prefix, "Library/bin"), Place::path});
  // Unlike cmd, the loader takes quotes for part of the folder's name.
  for (const std::string& entry : entries_of(rules.environment, "PATH")) {
    if (!entry.empty()) order.push_back({entry, Place::path});
  }
  return order;
}

}  // namespace gpuready::inspect
