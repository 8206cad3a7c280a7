#include "install/tools.hpp"

#include "base/sha256.hpp"
#include "binary/zip.hpp"
#include "os/download.hpp"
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
  const Strings places = {
      os::join_path(os::parent_path(os::this_program()), os::program_file(tool.name)),
      fetched_path(workshop.cache(), tool), fetched_path(workshop.home().default_cache(), tool),
      os::find_program(tool.name, workshop.environment()).value_or("")};
  for (const std::string& path : places) {
    if (os::is_program(path) && check_starts(workshop, tool, path)) return path;
  }
  return std::nullopt;
}

Result<std::string> keep(const Workshop& workshop, const Tool& tool, std::string_view program) {
  const std::string path = fetched_path(workshop.cache(), tool);
  TRY(os::write_file(path, program, true));
  TRY(check_starts(workshop, tool, path));
  return path;
}

Result<std::string> uv_through_pip(Workshop& workshop, const std::string& python) {
  // The wheel holds only a native program, so any Python may download it as if it were a new one.
  const std::string folder = os::join_path(workshop.scratch(), "uv");
  TRY(workshop.run(say("pip"), {python, "-m", "pip", "download", "--no-deps", "--only-binary",
                                ":all:", "--python-version", "312", "--dest", folder, "uv"}));
  for (const std::string& name : os::names_in(folder)) {
    TRY_SET(const auto wheel, os::MappedFile::open(os::join_path(folder, name)));
    TRY_SET(const auto members, binary::list_zip(wheel.bytes()));
    for (const binary::ZipMember& member : members) {
      if (member.name.ends_with("/scripts/" + os::program_file("uv"))) {
        return binary::extract(wheel.bytes(), member, os::largest_download);
      }
    }
  }
  return fail(say("uv's wheel does not hold the program."));
}

}  // namespace

Result<std::string> get_micromamba(Workshop& workshop, WheelPlatform platform) {
  const Tool tool{"micromamba", {1, 5}};
  if (auto path = find_tool(workshop, tool)) return *path;
  TRY(os::check_interrupt());

  std::string site =
      workshop.environment().get("GPUREADY_GITHUB_URL").value_or("https://github.com");
  if (site.ends_with('/')) site.pop_back();
  const std::string url =
      site + "/mamba-org/micromamba-releases/releases/latest/download/micromamba-" +
      std::string(
          words("linux-64", "win-64", "linux-aarch64").at(static_cast<std::size_t>(platform)));
  const auto get = [&](const std::string& address) {
    return os::download(address, workshop.scratch(), workshop.environment(), workshop.watcher());
  };
  workshop.progress().line("Downloading micromamba");
  TRY_SET(const std::string checksum, get(url + ".sha256"));
  TRY_SET(const std::string program, get(url));
  if (lower(trim(checksum)).substr(0, 64) != sha256(program)) {
    return fail(
        say("The download of {} does not match its published checksum, and was thrown away.", url));
  }
  return keep(workshop, tool, program);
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
