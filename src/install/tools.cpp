#include "install/tools.hpp"

#include "base/secrets.hpp"
#include "install/bundled.hpp"
#include "install/conda_channel.hpp"
#include "install/conda_file.hpp"
#include "install/fetch.hpp"
#include "install/installer_settings.hpp"
#include "install/wheel_file.hpp"
#include "os/download.hpp"
#include "os/machine.hpp"
#include "os/platform.hpp"

namespace gpuready::install {
namespace {

struct Tool {
  const char* name;
  /// The oldest release that has every option we pass.
  Version oldest;
};

std::string fetched_path(const std::string& cache, const Tool& tool) {
  return os::join_path(cache, "tools/" + os::program_file(tool.name));
}

Result<> check_starts(const Workshop& workshop, const Tool& tool, const std::string& path) {
  TRY_SET(const os::Outcome outcome, workshop.ask({path, "--version"}));
  if (outcome.exit.by_policy()) return os::blocked_by_policy(path);
  if (outcome.exit.by_missing_library()) {
    return fail(
        say("{} cannot start, because Microsoft's Visual C++ runtime is missing.", tool.name),
        say("Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe and try again."));
  }
  if (!outcome.exit.succeeded()) {
    return fail(say("{} {}.", path, outcome.exit.describe()), {},
                last_lines(outcome.transcript, 5));
  }
  for (const std::string_view word : split(trim(outcome.output), ' ')) {
    if (const auto version = Version::parse(word); version && *version < tool.oldest) {
      return fail(
          say("{} is version {}, and gpuready needs {} or newer.", path, *version, tool.oldest));
    }
  }
  return {};
}

std::optional<std::string> find_tool(const Workshop& workshop, const Tool& tool) {
  Strings places = {os::join_path(bundled_folder(os::this_program()), os::program_file(tool.name)),
                    fetched_path(workshop.cache(), tool),
                    fetched_path(workshop.home().default_cache(), tool),
                    os::find_program(tool.name, workshop.environment()).value_or("")};
  places.erase(std::unique(places.begin(), places.end()), places.end());
  for (const std::string& path : places) {
    if (!os::is_program(path)) continue;
    const Result<> starts = check_starts(workshop, tool, path);
    if (starts) return path;
    if (!is_interruption(starts.error()))
      workshop.progress().note(say("{} Another copy is sought.", starts.error().message));
  }
  return std::nullopt;
}

Result<std::string> keep(const Workshop& workshop, const Tool& tool, std::string_view program) {
  const std::string path = fetched_path(workshop.cache(), tool);
  TRY(os::write_file(path, program, os::Access::program));
  TRY(check_starts(workshop, tool, path));
  return path;
}

Result<std::string> uv_through_pip(Workshop& workshop, const std::string& python) {
  // The wheel holds only a native program, so any Python may download it as if it were a new one.
  const std::string folder = os::join_path(workshop.scratch(), "uv");
  const os::Environment usual =
      std::exchange(workshop.environment(), with_mirror_for_pip(workshop.environment()));
  const Result<> downloaded =
      workshop.run(say("pip"), {python, "-m", "pip", "download", "--no-deps", "--only-binary",
                                ":all:", "--python-version", "312", "--dest", folder, "uv"});
  workshop.environment() = usual;
  TRY(downloaded);
  return program_in_wheel(folder, os::program_file("uv"));
}

Result<std::string> micromamba_from_github(Workshop& workshop, std::string site,
                                           const std::string& platform) {
  if (site.ends_with('/')) site.pop_back();
  const std::string url =
      site + "/mamba-org/micromamba-releases/releases/latest/download/micromamba-" + platform;
  TRY_SET(const os::TemporaryFolder folder, os::TemporaryFolder::make(workshop.scratch()));
  const std::string checksum = os::join_path(folder.path(), "sha256");
  TRY(os::download({url + ".sha256", checksum, mebibyte}, workshop.environment(),
                   workshop.watcher()));
  const std::string digest = lower(trim(os::start_of_file(checksum)).substr(0, 64));
  if (digest.empty()) return fail(say("The published checksum of {} is not a SHA-256.", url));
  const std::string program = os::join_path(folder.path(), "program");
  TRY(fetch(workshop, url, digest, program));
  return os::start_of_file(program, largest_program);
}

/// micromamba.exe needs Microsoft's runtime, and a newer one than many Windows have.
Result<> fetch_runtime(Workshop& workshop, const std::string& folder, const CondaPackage& package) {
  const auto is_needed = [](const std::string& path) {
    return path.ends_with(".dll") && path.find_first_of("/\\:") == std::string::npos &&
           (path.starts_with("msvcp") || path.starts_with("vcruntime") || path == "ucrtbase.dll");
  };
  TRY_SET(const auto libraries, files_of(workshop, folder, package, is_needed));
  for (const PackagedFile& library : libraries)
    TRY(os::write_file(os::join_path(workshop.cache(), "tools/" + library.path), library.content));
  return {};
}

Result<std::string> micromamba_from_channel(Workshop& workshop, const std::string& channel,
                                            const std::string& platform) {
  const std::string folder = channel + '/' + platform;
  Strings names = {"micromamba"};
  if (os::platform().is_windows) append(names, {"vc14_runtime", "ucrt"});
  TRY_SET(const auto packages, newest_packages(workshop, folder, names));
  const auto is_program = [](const std::string& path) {
    return path.ends_with("bin/" + os::program_file("micromamba"));
  };
  std::vector<PackagedFile> programs;
  for (const CondaPackage& package : packages) {
    if (package.name != names.front()) {
      TRY(fetch_runtime(workshop, folder, package));
      continue;
    }
    TRY_SET(programs, files_of(workshop, folder, package, is_program));
  }
  if (programs.empty()) return fail(say("{} has no micromamba.", hide_secrets(folder)));
  return std::move(programs.front().content);
}

/// The conda-forge channels to try, in order. An empty one stands for the makers' release.
Strings sources_of_micromamba(const os::Environment& environment) {
  const Mirror mirror = chosen_mirror(environment);
  const std::string channel = conda_forge_address(environment);
  const bool has_own_github = environment.get("GPUREADY_GITHUB_URL").has_value();
  if (!mirror.channel.empty()) return has_own_github ? Strings{channel, ""} : Strings{channel};
  if (has_own_github) return {""};
  if (!users_conda_forge(environment).empty()) return {channel, ""};
  if (!mirror.index.empty()) return {channel};
  // Only the channel has the runtime that micromamba.exe needs.
  return os::platform().is_windows ? Strings{channel, ""} : Strings{"", channel};
}

bool lacks_runtime(const Workshop& workshop, const Tool& tool) {
  const auto outcome = workshop.ask({fetched_path(workshop.cache(), tool), "--version"});
  return outcome && (outcome->exit.by_missing_library() || outcome->exit.crashed());
}

}  // namespace

WheelPlatform own_platform() {
  if (os::platform().is_windows) return WheelPlatform::windows;
  return os::read_machine().architecture == "aarch64" ? WheelPlatform::linux_arm
                                                      : WheelPlatform::linux;
}

std::string conda_subdir(WheelPlatform platform) {
  return std::string(
      words("linux-64", "win-64", "linux-aarch64").at(static_cast<std::size_t>(platform)));
}

Result<std::string> get_micromamba(Workshop& workshop, WheelPlatform platform) {
  const Tool tool{"micromamba", {1, 5}};
  if (auto path = find_tool(workshop, tool)) return *path;

  const std::string subdir = conda_subdir(platform);
  const std::string github =
      workshop.environment().get("GPUREADY_GITHUB_URL").value_or("https://github.com");
  workshop.progress().line(say("Downloading micromamba").str());
  Error error;
  for (const std::string& channel : sources_of_micromamba(workshop.environment())) {
    TRY(os::check_interrupt());
    const auto program = channel.empty() ? micromamba_from_github(workshop, github, subdir)
                                         : micromamba_from_channel(workshop, channel, subdir);
    if (program) {
      auto kept = keep(workshop, tool, *program);
      if (kept || !channel.empty() || !os::platform().is_windows || !lacks_runtime(workshop, tool))
        return kept;
      const auto whole =
          micromamba_from_channel(workshop, conda_forge_address(workshop.environment()), subdir);
      return whole ? keep(workshop, tool, *whole) : kept;
    }
    error.message = error.message.empty() ? program.error().message
                                          : say("{} {}", error.message, program.error().message);
  }
  TRY(os::check_interrupt());
  return fail(error);
}

Result<std::string> get_uv(Workshop& workshop, const Strings& pythons) {
  const Tool tool{"uv", {0, 5}};
  if (auto path = find_tool(workshop, tool)) return *path;
  Result<std::string> program =
      fail(say("There is no uv, and no Python whose pip could fetch it."));
  for (const std::string& python : pythons) {
    TRY(os::check_interrupt());
    program = uv_through_pip(workshop, python);
    if (program) return keep(workshop, tool, *program);
  }
  return program;
}

}  // namespace gpuready::install
