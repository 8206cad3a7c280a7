#include "inspect/conda.hpp"
#include "inspect/pythons.hpp"
#include "inspect/reading.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/settings.hpp"

namespace gpuready::inspect {
namespace {

/// python, python3 and python3.10, and not python3-config.
bool is_python_name(const std::string& path) {
  const std::string name = lower(os::file_name(path));
  const std::string number = replace_all(name.substr(6), ".exe", "");
  return name.ends_with(os::platform().program_suffix) &&
         (number.empty() || Version::parse(number));
}

std::string uv_pythons(const os::Environment& environment) {
  const std::string data =
      os::platform().is_windows ? environment.text("APPDATA") : os::user_data_folder(environment);
  return environment.get("UV_PYTHON_INSTALL_DIR").value_or(os::join_path(data, "uv/python"));
}

}  // namespace

std::optional<std::string> python_in(const std::string& prefix) {
  if (!os::is_absolute(prefix)) return std::nullopt;
  for (const char* place : {"python.exe", "Scripts/python.exe", "bin/python", "bin/python3"}) {
    std::string python = os::join_path(prefix, place);
    if (python.ends_with(".exe") == os::platform().is_windows && os::is_taken(python))
      return python;
  }
  return std::nullopt;
}

std::optional<std::string> activated_python(const os::Environment& environment) {
  Strings activated;
  for (const char* variable : {"GPUREADY_PREFIX", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto python = python_in(environment.text(variable))) activated.push_back(*python);
  }
  if (activated.empty()) return std::nullopt;
  // Activating one over another leaves the variables of both.
  for (const std::string& folder :
       activated.size() > 1 ? entries_of(environment, "PATH") : Strings()) {
    const auto is_here = [&](const std::string& python) {
      return os::is_absolute(folder) && os::same_place(os::parent_path(python), folder);
    };
    if (const std::string* first = find_first(activated, is_here)) return *first;
  }
  return activated.front();
}

std::optional<std::string> python_on_path(const os::Environment& environment) {
  Disk disk(environment);
  return python_on_path(disk);
}

std::optional<std::string> python_on_path(Disk& disk) {
  const auto& python = disk.find_program("python");
  return python ? python : disk.find_program("python3");
}

std::vector<FoundPython> find_pythons(const os::Environment& environment, const Strings& prefixes) {
  std::vector<FoundPython> found;
  Seen seen;
  const auto add = [&](const std::optional<std::string>& path, const char* source) {
    if (!path || !os::is_taken(*path)) return;
    // A venv's Python is a link to its base, and still another Python.
    const std::string prefix = os::parent_path(os::parent_path(*path));
    const bool is_venv = os::is_file(os::join_path(prefix, "pyvenv.cfg"));
    if (seen.is_new(os::real_path(is_venv ? prefix : *path))) found.push_back({*path, source});
  };
  const auto add_prefixes = [&](const Strings& folders, const char* source) {
    for (const std::string& folder : folders) add(python_in(folder), source);
  };
  const auto add_all_in = [&](const std::string& folder, const char* source) {
    add_prefixes(entries_starting(folder, ""), source);
  };

  add(activated_python(environment), "activated");
  for (const std::string& folder : entries_of(environment, "PATH")) {
    // pyenv has a shim for every name that any of its Pythons has. Those are listed below.
    if (os::file_name(folder) == "shims") continue;
    for (const std::string& path : entries_starting(replace_all(folder, "\"", ""), "python")) {
      if (is_python_name(path) && os::is_program(path)) add(path, "PATH");
    }
  }
  add_prefixes(prefixes, "gpuready");
  const std::string home = home_folder(environment);
  for (const char* name : {".venv", "venv", "env"}) {
    // A wrapper would be run to learn what it stands for, and the user has not asked for this one.
    const auto python = python_in(os::absolute_path(name));
    if (python && (!os::exists(*python) || (os::is_program(*python) && !is_wrapper(*python))))
      add(python, "this folder");
  }
  add_all_in(environment.get("WORKON_HOME").value_or(os::join_path(home, ".virtualenvs")),
             "virtualenvs");
  add_prefixes(conda_prefixes(environment), "conda");
  add_all_in(uv_pythons(environment), "uv");
  const std::string pyenv = environment.get("PYENV_ROOT").value_or(os::join_path(home, ".pyenv"));
  for (const char* versions : {"versions", "pyenv-win/versions"})
    add_all_in(os::join_path(pyenv, versions), "pyenv");
  for (const std::string& program : os::registered_pythons()) add(program, "registry");
  if (os::platform().is_windows)
    add(python_in(os::join_path(environment.text("LOCALAPPDATA"), "Microsoft/WindowsApps")),
        "Store");
  return found;
}

}  // namespace gpuready::inspect
