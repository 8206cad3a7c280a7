#include "base/encoding.hpp"
#include "inspect/hook_files.hpp"
#include "inspect/pythons.hpp"
#include "inspect/reading.hpp"
#include "inspect/sites.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"

namespace gpuready::inspect {
namespace {

bool is_store_alias(const std::string& path) { return contains(lower(path), "\\windowsapps\\"); }

/// Its aliases are in the same folder as the Store's.
bool is_install_manager(const std::string& path) {
  return is_store_alias(path) &&
         os::is_taken(os::join_path(os::parent_path(path), "pymanager.exe"));
}

/// The program that a wrapper starts.
std::optional<std::string> ask_wrapper(const std::string& path, os::Environment environment) {
  // It must start in the current folder, by which pyenv chooses, and import nothing from there.
  // 3.13 imports linecache before our code runs, and Python 2 has no -I.
  for (const char* name : {"PYTHONPATH", "PYTHONHOME", "PYTHONINSPECT", "PYTHONIOENCODING"})
    environment.unset(name);
  environment.set("PYTHONSAFEPATH", "1");
  // Python's install manager, and the older py.exe, would download a Python if they have none.
  environment.set("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false");
  for (const char* name : {"PYLAUNCHER_ALLOW_INSTALL", "PYLAUNCHER_ALWAYS_INSTALL"})
    environment.unset(name);
  // The Store's Python calls its alias sys.executable. JSON keeps the answer in ASCII.
  const std::string code =
      std::string(
          "import sys; sys.path = [p for p in sys.path if p]; import json; print(json.dumps(") +
      (is_store_alias(path) ? "sys.base_prefix + '/python.exe'" : "sys.executable") + "))";
  const auto outcome =
      os::run({{path, "-B", "-S", "-c", code}, environment, {}, std::chrono::seconds(10)});
  if (!outcome || !outcome->exit.succeeded()) return std::nullopt;
  const std::string program = parse_json(last_lines(outcome->output, 1)).value_or(Value()).text();
  return os::is_absolute(program) ? std::optional(os::absolute_path(program)) : std::nullopt;
}

/// 3.10 of python3.10 and of python310.dll.
std::optional<Version> series_in(const std::string& file) {
  const std::string name = lower(file);
  if (!name.starts_with("python") || name.size() < 8 || !is_digit(name[6])) return std::nullopt;
  const auto series = Version::parse_start(
      name.ends_with(".dll") ? name.substr(6, 1) + '.' + name.substr(7) : name.substr(6));
  return series && series->size() == 2 ? series : std::nullopt;
}

std::optional<Version> version_of(const std::string& program, const std::string& base) {
  std::optional<Version> series = series_in(os::file_name(program));
  const std::string holder = os::platform().is_windows ? base : os::join_path(base, "lib");
  if (!series && lower(os::file_name(program)).starts_with("python")) {
    for (const std::string& entry : entries_starting(holder, "python")) {
      if (!os::is_link(entry)) series = std::max(series, series_in(os::file_name(entry)));
    }
  }
  if (!series) return series;
  for (const std::string& folder :
       {"include/python" + series->str(), "include/python" + series->str() + "m",
        std::string("include")}) {
    const auto exact = Version::parse_start(
        quoted_after(text_in(base, folder + "/patchlevel.h"), "#define PY_VERSION "));
    if (exact && exact->starts_with(*series)) return exact;
  }
  return series;
}

PythonKind kind_of_base(const std::string& base) {
  const std::string path = replace_all(lower(base), "\\", "/");
  if (os::is_folder(os::join_path(base, "conda-meta"))) return PythonKind::conda;
  if (contains(path + '/', "/windowsapps/")) return PythonKind::store;
  if (contains(path, "pyenv") && contains(path, "/versions/")) return PythonKind::pyenv;
  return contains(path, "/uv/python/") ? PythonKind::uv : PythonKind::system;
}

struct Interpreter {
  Python python;
  /// The prefix of the Python that really runs, and the text of pyvenv.cfg.
  std::string base;
  std::string venv;
};

Interpreter interpreter_at(const std::string& path, const os::Environment& environment) {
  Python python;
  python.path = path;
  std::string started = path;
  if (is_wrapper(path)) started = ask_wrapper(path, environment).value_or(path);

  python.prefix = os::parent_path(os::parent_path(started));
  const std::string venv = text_in(python.prefix, "pyvenv.cfg");
  const std::string home = venv_setting(venv, "home");
  std::string base;
  if (os::platform().is_windows) {
    // A venv's python.exe only starts its base.
    python.program = home.empty() ? started : os::join_path(home, "python.exe");
    base = os::parent_path(python.program);
  } else {
    python.program = os::real_path(started);
    const bool is_copy = !home.empty() && !os::is_link(started);
    base = os::parent_path(is_copy ? os::real_path(home) : os::parent_path(python.program));
  }
  if (venv.empty()) python.prefix = base;
  python.kind = !venv.empty()                 ? PythonKind::venv
                : is_install_manager(started) ? PythonKind::system
                                              : kind_of_base(base);

  const OwnEnvironment own = read_own_environment(python.prefix);
  if (own.exists) python.kind = PythonKind::gpuready;
  python.incomplete = own.incomplete;
  python.meant_for_cpu = own.meant_for_cpu;
  python.architecture = architecture_of_file(python.program);
  // On Windows a venv of the Store's Python has the alias for its base.
  if (python.architecture.empty() && !venv.empty() && is_store_alias(python.program))
    python.architecture = architecture_of_file(started);
  if (!python.architecture.empty()) python.version = version_of(python.program, base);
  for (const char* name : {"version", "version_info"}) {
    const auto listed = Version::parse_start(venv_setting(venv, name));
    if (listed && !python.version) python.version = listed->first(3);
  }

  if (!venv.empty() && !os::exists(python.program)) {
    python.problem = say("the Python that it was made from, in {}, has gone", home).english();
  } else if (is_install_manager(started)) {
    python.problem =
        say("it is Python's install manager, which has installed no Python yet").english();
  } else if (python.architecture.empty() || !python.version) {
    python.problem = say("it is not a Python that can be started").english();
  } else if (const std::string file = os::join_path(python.prefix, "pyvenv.cfg");
             !venv.empty() && !is_utf8(os::start_of_file(file))) {
    python.problem = not_utf8(file);
  }
  return {python, base, venv};
}

}  // namespace

bool is_wrapper(const std::string& path) {
  if (!os::is_program(path)) return false;
  if (architecture_of_file(path).empty()) return true;
  const std::string name = lower(os::file_name(path));
  const bool is_venv =
      os::is_file(os::join_path(os::parent_path(os::parent_path(path)), "pyvenv.cfg"));
  if (is_venv || (!name.starts_with("python") && name != "py.exe")) return false;
  const std::string program = os::real_path(path);
  // A version manager such as mise links every name to its own program.
  if (!os::platform().is_windows) return !lower(os::file_name(program)).starts_with("py");
  const auto is_library = [](const std::string& file) { return lower(file).ends_with(".dll"); };
  return std::ranges::none_of(entries_starting(os::parent_path(program), "python"), is_library);
}

Python identify_python(const std::string& path, const os::Environment& environment) {
  return interpreter_at(path, environment).python;
}

Python read_interpreter(const std::string& path, const os::Environment& environment) {
  auto [python, base, venv] = interpreter_at(path, environment);
  if (python.problem.empty()) find_sites(python, base, venv, environment);
  return python;
}

}  // namespace gpuready::inspect
