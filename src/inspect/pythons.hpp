#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/disk.hpp"
#include "model/python.hpp"
#include "os/environment.hpp"

namespace gpuready::inspect {

struct FoundPython {
  std::string path;
  /// "PATH", "conda", "registry" and so on.
  std::string source;
};

/// The Python of an environment's folder.
std::optional<std::string> python_in(const std::string& prefix);
/// The activated environment's Python.
std::optional<std::string> activated_python(const os::Environment& environment);
/// What typing `python`, or else `python3`, starts.
std::optional<std::string> python_on_path(const os::Environment& environment);
std::optional<std::string> python_on_path(Disk& disk);
/// Every Python that can be found, once each. `prefixes` are the environments that gpuready made.
std::vector<FoundPython> find_pythons(const os::Environment& environment, const Strings& prefixes);

/// Reads what a Python is from the files around it. Only a wrapper, such as pyenv's shim or the
/// Store's alias, is run, to ask what it stands for.
Python identify_python(const std::string& path, const os::Environment& environment);

/// The same, with where it looks for packages.
Python read_interpreter(const std::string& path, const os::Environment& environment);

/// The same, with its packages, `pip` and the files that hide modules.
Python read_python(const std::string& path, const os::Environment& environment, Disk& disk);

bool is_same_python(const Python& a, const Python& b);
bool has_module(const Python& python, std::string_view module);

/// The Python on the "#!" line of a script such as pip; on Windows that line follows the launcher.
/// Empty if there is none.
std::string python_of_script(const std::string& script);

/// Whether it only starts a Python that is elsewhere, and must be run to learn which: a script, or
/// a launcher such as those of Python's install manager, uv and Scoop.
bool is_wrapper(const std::string& path);

}  // namespace gpuready::inspect
