#include "install/installer_settings.hpp"

#include "base/encoding.hpp"
#include "install/layout.hpp"

namespace gpuready::install {
namespace {

/// Folders where pip and uv keep settings, in rising order of precedence.
Strings settings_folders(const os::Environment& user) {
  if (os::platform().is_windows) {
    return {user.text("ProgramData"), user.text("USERPROFILE"), user.text("APPDATA")};
  }
  return {"/etc/xdg", "/etc",
          user.get("XDG_CONFIG_HOME").value_or(os::join_path(user.text("HOME"), ".config"))};
}

Strings pip_files(const os::Environment& user) {
  Strings files;
  if (!os::platform().is_windows)
    files = {"/etc/pip.conf", os::join_path(user.text("HOME"), ".pip/pip.conf")};
  for (const std::string& folder : settings_folders(user)) {
    files.push_back(
        os::join_path(folder, os::platform().is_windows ? "pip/pip.ini" : "pip/pip.conf"));
  }
  if (const auto chosen = user.get("PIP_CONFIG_FILE")) {
    if (has(words("/dev/null", "nul"), *chosen)) return {};
    files.push_back(os::absolute_path(*chosen));
  }
  std::erase_if(files, [](const std::string& file) { return !os::is_absolute(file); });
  return files;
}

/// pip's settings under the names of their variables: index-url is PIP_INDEX_URL.
os::Environment pip_settings(const os::Environment& user) {
  os::Environment settings;
  for (const std::string& file : pip_files(user)) {
    const std::string text = decode_text(os::read_file(file).value_or(""));
    bool applies = false;
    std::string name;
    for (const std::string_view raw : split(text, '\n')) {
      const std::string_view line = trim(raw);
      const auto equals = line.find_first_of("=:");
      if (line.starts_with('[')) {
        applies = line == "[global]" || line == "[install]";
        name.clear();
      } else if (!applies || line.empty() || line.starts_with('#') || line.starts_with(';')) {
        continue;
      } else if (!name.empty() && raw.front() != line.front()) {
        settings.set(name, trim(settings.text(name).append(" ").append(line)));
      } else if (equals != std::string_view::npos) {
        name = "pip_" + replace_all(lower(trim(line.substr(0, equals))), "-", "_");
        settings.set(name, trim(line.substr(equals + 1)));
      }
    }
  }
  for (const auto& [name, value] : user.variables()) {
    if (lower(name).starts_with("pip_")) settings.set(lower(name), value);
  }
  return settings;
}

bool has_uv_index(const os::Environment& user) {
  for (const char* name : {"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_CONFIG_FILE"}) {
    if (user.get(name)) return true;
  }
  const Strings folders = settings_folders(user);
  return std::any_of(folders.begin(), folders.end(), [](const std::string& folder) {
    return contains(decode_text(os::read_file(os::join_path(folder, "uv/uv.toml")).value_or("")),
                    "index");
  });
}

/// uv ignores pip's settings, and most people who need a mirror have told only pip about it.
void carry_pip_settings(const os::Environment& user, os::Environment& environment) {
  const os::Environment pip = pip_settings(user);
  const auto carry = [&](const char* from, const char* to) {
    if (!pip.text(from).empty() && !user.get(to)) environment.set(to, pip.text(from));
  };
  if (!has_uv_index(user)) {
    carry("pip_index_url", "UV_DEFAULT_INDEX");
    carry("pip_extra_index_url", "UV_EXTRA_INDEX_URL");
  }
  carry("pip_cert", "SSL_CERT_FILE");
  if (!user.get("https_proxy")) carry("pip_proxy", "HTTPS_PROXY");
}

}  // namespace

os::Environment installer_environment(const os::Environment& user, const Target& target,
                                      const std::string& scratch) {
  os::Environment environment = user;
  carry_pip_settings(user, environment);
  for (const char* name :
       {"PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_SUBDIR", "MAMBA_PLATFORM",
        "PIP_PREFIX", "PIP_TARGET", "PIP_ROOT", "UV_PYTHON", "UV_SYSTEM_PYTHON"}) {
    environment.unset(name);
  }
  for (const char* name : {"PYTHONNOUSERSITE", "PYTHONUNBUFFERED", "PIP_NO_INPUT",
                           "PIP_DISABLE_PIP_VERSION_CHECK", "NO_COLOR"}) {
    environment.set(name, "1");
  }
  for (const char* name : {"PIP_USER", "PIP_REQUIRE_VIRTUALENV", "MAMBA_REGISTER_ENVS"})
    environment.set(name, "false");
  for (const char* name : {"TMPDIR", "TEMP", "TMP"}) environment.set(name, scratch);
  environment.set("PYTHONIOENCODING", "utf-8");

  const std::string& cache = target.manifest.cache;
  for (const auto& [name, folder] :
       {std::pair("UV_CACHE_DIR", "uv"), std::pair("PIP_CACHE_DIR", "pip"),
        std::pair("CONDA_PKGS_DIRS", "conda/pkgs")}) {
    const std::string own = user.text(name);
    if (!os::is_absolute(own) || !os::on_same_volume(own, target.prefix)) {
      environment.set(name, os::join_path(cache, folder));
    }
  }
  // micromamba believes a toolkit's version.json before the driver. The planner has checked both.
  const auto& cuda = target.manifest.plan.cuda;
  environment.set("CONDA_OVERRIDE_CUDA", cuda ? cuda->str() : "");
  if (os::platform().is_windows) {
    // Before 3.8, conda's Python finds its own OpenSSL only through PATH.
    environment.prepend_to_path(os::join_path(target.prefix, layout::conda_libraries()));
    // A company's certificates are in Windows' store, which pip reads and uv must be told to.
    if (!user.get("UV_NATIVE_TLS") && !user.get("UV_SYSTEM_CERTS")) {
      for (const char* name : {"UV_NATIVE_TLS", "UV_SYSTEM_CERTS"}) environment.set(name, "true");
    }
  }
  return environment;
}

}  // namespace gpuready::install
