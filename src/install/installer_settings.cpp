#include "install/installer_settings.hpp"

#include "base/url.hpp"
#include "install/conda_file.hpp"
#include "install/layout.hpp"
#include "install/network_settings.hpp"
#include "install/pip_file.hpp"
#include "install/uv_file.hpp"

namespace gpuready::install {
namespace {

constexpr const char* index_variable = "GPUREADY_MIRROR_INDEX";
constexpr const char* channel_variable = "GPUREADY_MIRROR_CHANNEL";

bool has_uv_index(const os::Environment& user) {
  for (const char* name : {"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_CONFIG_FILE"}) {
    if (user.get(name)) return true;
  }
  return std::ranges::any_of(uv_settings(user), [](const Value& file) {
    return !default_index_in(file).empty() || !file["index"].is_null();
  });
}

/// uv ignores pip's settings, and most people who need a mirror have told only pip about it.
void carry_pip_index(const os::Environment& user, os::Environment& environment) {
  if (has_uv_index(user)) return;
  const os::Environment pip = pip_settings(user);
  for (const auto& [from, to] : {std::pair("pip_index_url", "UV_DEFAULT_INDEX"),
                                 std::pair("pip_extra_index_url", "UV_EXTRA_INDEX_URL")}) {
    if (!pip.text(from).empty() && !user.get(to)) environment.set(to, pip.text(from));
  }
}

void force_index(const std::string& index, os::Environment& environment) {
  const std::string trusted = pip_settings(environment).text("pip_trusted_host");
  if (const auto url = Url::parse(index); url && !url->is_secure())
    environment.set("PIP_TRUSTED_HOST", trim(trusted + ' ' + url->authority()));
  environment.set("PIP_INDEX_URL", index);
  // pip passes over an empty variable, and would then take the value in its file.
  environment.set("PIP_EXTRA_INDEX_URL", " ");
  environment.set("PIP_NO_INDEX", "false");
  environment.set("UV_DEFAULT_INDEX", index);
  // An index in uv.toml would be asked before the default one.
  environment.set("UV_NO_CONFIG", "1");
  for (const char* name : {"UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_CONFIG_FILE"})
    environment.unset(name);
}

void force_channel(const std::string& channel, os::Environment& environment) {
  // A .condarc has half a dozen ways to name a host, so only what it says of the network is kept.
  for (const char* name : {"MAMBA_SSL_VERIFY", "MAMBA_SSL_NO_REVOKE", "MAMBA_REMOTE_MAX_RETRIES",
                           "MAMBA_REMOTE_CONNECT_TIMEOUT_SECS"}) {
    const std::string key = replace_all(lower(name), "mamba_", "");
    const std::string value = conda_setting(environment, key);
    if (lower(value) == "false") environment.set(name, "false");
    if (parse_number(value) || lower(value) == "true") environment.set(name, lower(value));
  }
  for (const char* name : {"CONDARC", "MAMBARC", "CONDA_CUSTOM_CHANNELS", "MAMBA_CUSTOM_CHANNELS",
                           "CONDA_MIRRORED_CHANNELS", "MAMBA_MIRRORED_CHANNELS"}) {
    environment.unset(name);
  }
  environment.set("MAMBA_NO_RC", "true");
  environment.set("CONDA_CHANNELS", "conda-forge");
  // As an alias, a password in the address stays off the command line.
  for (const char* name : {"CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"})
    environment.set(name, channel.substr(0, channel.rfind('/')));
}

void force_mirror(const Mirror& mirror, os::Environment& environment) {
  if (mirror.index.empty() && mirror.channel.empty()) return;
  if (!mirror.index.empty()) force_index(mirror.index, environment);
  if (!mirror.channel.empty()) force_channel(mirror.channel, environment);
  // uv's own Pythons are on GitHub.
  if (!environment.get("UV_PYTHON_INSTALL_MIRROR")) environment.set("UV_PYTHON_DOWNLOADS", "never");
}

}  // namespace

void choose_mirror(os::Environment& environment, const Mirror& mirror) {
  environment.set(index_variable, mirror.index);
  environment.set(channel_variable, mirror.channel);
}

Mirror chosen_mirror(const os::Environment& environment) {
  return {{}, environment.text(index_variable), environment.text(channel_variable)};
}

os::Environment installer_environment(const os::Environment& user, const Target& target,
                                      const std::string& scratch) {
  os::Environment environment = with_network_settings(user, scratch);
  carry_pip_index(user, environment);
  force_mirror(chosen_mirror(user), environment);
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
  // For slow links. Python's install manager would download a Python when it is asked for one.
  for (const auto& [name, value] :
       {std::pair("UV_HTTP_TIMEOUT", "120"), std::pair("UV_HTTP_RETRIES", "5"),
        std::pair("PIP_RESUME_RETRIES", "100"),
        std::pair("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false")}) {
    if (!user.get(name)) environment.set(name, value);
  }
  // micromamba takes any value of this but 0 for "on".
  if (has(words("false", "no", "off"), lower(environment.text("MAMBA_SSL_NO_REVOKE"))))
    environment.unset("MAMBA_SSL_NO_REVOKE");

  for (const auto& [name, folder] :
       {std::pair("UV_CACHE_DIR", "uv"), std::pair("PIP_CACHE_DIR", "pip")}) {
    const std::string own = user.text(name);
    if (!os::is_absolute(own) || !os::on_same_volume(own, target.prefix))
      environment.set(name, os::join_path(target.manifest.cache, folder));
  }
  // micromamba believes a toolkit's version.json before the driver. The planner has checked both.
  const auto& cuda = target.manifest.plan.cuda;
  environment.set("CONDA_OVERRIDE_CUDA", cuda ? cuda->str() : "");
  if (os::platform().is_windows) {
    // Before 3.8, conda's Python finds its own OpenSSL only through PATH.
    environment.prepend_to_path(os::join_path(target.prefix, layout::conda_libraries()));
  }
  return environment;
}

}  // namespace gpuready::install
