#include "inspect/variables.hpp"

#include "base/secrets.hpp"
#include "inspect/reading.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/settings.hpp"

namespace gpuready::inspect {
namespace {

/// Only these go into a snapshot, which people share.
bool bears_on_cuda(const std::string& name) {
  const auto starts = [&](std::string_view start) { return name.starts_with(start); };
  const auto holds = [&](std::string_view word) { return contains(name, word); };
  if (std::ranges::any_of(words("key", "token", "secret", "pass", "auth"), holds)) return false;
  return std::ranges::any_of(words("cuda", "cudnn", "cublas", "nvcudasamples", "tf_min_gpu",
                                   "tf_use_legacy", "tf_force_gpu"),
                             starts) ||
         has(words("path", "ld_library_path", "ld_preload", "pythonpath", "xla_flags",
                   "conda_prefix", "virtual_env", "nvidia_visible_devices",
                   "protocol_buffers_python_implementation"),
             name);
}

bool is_mistyped(std::string_view entry) {
  const auto holds = [&](std::string_view mark) { return contains(entry, mark); };
  return std::ranges::any_of(words("；", "：", "\"", "“", "”"), holds) ||
         (!os::platform().is_windows && entry.starts_with('~')) || trim(entry) != entry;
}

Strings saved_entries(const std::string& variable, const os::Environment& environment) {
  Strings entries;
  for (const os::Scope scope : {os::Scope::machine, os::Scope::user}) {
    const auto saved = os::saved_variable(scope, variable);
    if (!saved) continue;
    const std::string value = expand_variables(saved->value, environment);
    for (const std::string_view entry : split(value, ';')) entries.emplace_back(entry);
  }
  if (os::platform().is_windows) return entries;
  for (const char* file : {".profile", ".bash_profile", ".bashrc", ".zshrc"})
    append(entries,
           folders_in_script(text_in(home_folder(environment), file), variable, environment));
  return entries;
}

}  // namespace

std::string expand_variables(std::string_view text, const os::Environment& environment) {
  std::string result;
  for (auto open = text.find('%'); open != std::string_view::npos; open = text.find('%')) {
    const auto close = text.find('%', open + 1);
    if (close == std::string_view::npos) break;
    const std::string name(text.substr(open + 1, close - open - 1));
    auto value = environment.get(name);
    // A variable that was saved along with the entry is as new to this terminal as the entry is.
    for (const os::Scope scope : {os::Scope::machine, os::Scope::user}) {
      const auto saved = name.empty() ? std::nullopt : os::saved_variable(scope, name);
      if (saved && !contains(saved->value, "%")) value = saved->value;
    }
    result.append(value ? std::string(text.substr(0, open)) + *value
                        : std::string(text.substr(0, close)));
    text.remove_prefix(value ? close + 1 : close);
  }
  return result.append(text);
}

Strings meant_folders(std::string_view entry) {
  std::string text = replace_all(entry, "；", "\n");
  text = replace_all(text, "：", os::platform().is_windows ? ":" : "\n");
  for (const char* mark : {"\"", "“", "”"}) text = replace_all(text, mark, "");
  Strings folders;
  for (const std::string_view piece : split(text, '\n')) folders.emplace_back(trim(piece));
  return folders;
}

Strings folders_in_script(std::string_view script, const std::string& variable,
                          const os::Environment& environment) {
  Strings folders;
  for (const std::string_view line : split(script, '\n')) {
    const std::string statement = replace_all(trim(line), "export ", "");
    if (!statement.starts_with(variable + '=')) continue;
    std::string value = replace_all(replace_all(rest_of_line(statement, "="), "\"", ""), "'", "");
    value = std::string(split(value, '#').front());
    for (const std::string name : {"CONDA_PREFIX", "HOME"}) {
      for (const std::string& spelling : {"${" + name + "}", '$' + name}) {
        if (environment.get(name)) value = replace_all(value, spelling, environment.text(name));
      }
    }
    for (const std::string_view entry : split(value, ':')) {
      // "/usr/local/cuda/lib64${LD_LIBRARY_PATH:+:…}" is how NVIDIA's guide writes it.
      const std::string folder(trim(entry.substr(0, entry.find("${" + variable))));
      if (os::is_absolute(folder) && !contains(folder, "$")) folders.push_back(folder);
    }
  }
  return folders;
}

Variables read_variables(const os::Environment& environment) {
  Variables variables;
  for (auto [name, value] : environment.variables()) {
    if (!bears_on_cuda(lower(name))) continue;
    if (os::platform().ignores_case)
      std::ranges::transform(name, name.begin(), [](char c) {
        return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
      });
    value = hide_secrets(value);
    variables.set.push_back({name, value});
    const bool names_toolkit = (name.starts_with("CUDA") || name.starts_with("CUDNN")) &&
                               !contains(name, "CACHE") && !contains(name, "MPS");
    const std::string first(split(value, os::platform().list_separator).front());
    if (names_toolkit && os::is_absolute(first) && !os::exists(first) && !os::is_denied(first))
      variables.dead.push_back({name, value});
  }
  const std::string variable(os::platform().library_variable);
  for (const std::string& name :
       os::platform().is_windows ? Strings{variable} : Strings{"PATH", variable}) {
    for (const std::string& entry : entries_of(environment, name)) {
      if (is_mistyped(entry) && !os::exists(entry))
        variables.mistyped.push_back({name, hide_secrets(entry)});
    }
  }
  Seen seen;
  for (const std::string& entry : entries_of(environment, variable)) {
    if (!entry.empty()) seen.is_new(os::absolute_path(entry));
  }
  for (const std::string& entry : saved_entries(variable, environment)) {
    if (os::is_absolute(entry) && os::is_folder(entry) && seen.is_new(os::absolute_path(entry)))
      variables.unseen.push_back({variable, entry});
  }
  return variables;
}

}  // namespace gpuready::inspect
