#include "install/extras.hpp"
#include "install/installers.hpp"
#include "install/large_wheels.hpp"
#include "install/layout.hpp"
#include "install/tools.hpp"

namespace gpuready::install {
namespace {

/// uv's install command, or pip's where uv cannot be used.
struct Pip {
  bool is_uv = false;
  Strings command;
  /// For uv, the command that says where wheels are. Empty if none are downloaded.
  Strings compile = {};

  Result<> run(Workshop& workshop, const Strings& arguments) const {
    Strings all = command;
    append(all, arguments);
    return workshop.run(is_uv ? say("uv") : say("pip"), all);
  }

  Result<Strings> dry_run(Workshop& workshop, Strings arguments) const {
    arguments.emplace_back("--dry-run");
    TRY(run(workshop, arguments));
    return chosen_in(workshop.last().transcript);
  }

  /// `sources` are the lines of the extras that say where packages come from.
  Result<> install(Workshop& workshop, Strings arguments, const Strings& sources = {}) const {
    if (compile.empty()) return run(workshop, arguments);
    TRY_SET(Strings chosen, dry_run(workshop, arguments));
    if (contains(workshop.last().transcript, "Would download")) {
      append(chosen, sources);
      TRY_SET(const Strings files, fetch_large_wheels(workshop, compile, chosen));
      for (const std::string& file : files)
        append(arguments, {"--find-links", file_url(os::parent_path(file))});
    }
    return run(workshop, arguments);
  }
};

/// It installs for the first of `pythons`. uv comes through the first that has a pip.
Result<Pip> choose_pip(Workshop& workshop, const Strings& pythons, const Version& version) {
  const Version oldest_python_for_uv{3, 6};
  if (version >= oldest_python_for_uv) {
    if (const auto uv = get_uv(workshop, pythons))
      return Pip{true,
                 {*uv, "pip", "install", "--python", pythons.front()},
                 {*uv, "pip", "compile", "--python", pythons.front()}};
    TRY(os::check_interrupt());
    workshop.progress().note(
        say("Installing with pip, which is slower, because uv could not be used."));
  }
  return Pip{false, {pythons.front(), "-m", "pip", "install", "--prefer-binary", "--no-compile"}};
}

Strings with_own_wheel(Strings pins, const Plan& plan) {
  for (std::string& pin : pins) {
    if (!plan.wheel_file.empty() && package_name(pin) == plan.package) pin = plan.wheel_file;
  }
  for (const std::string& package : plan.binary_only) pins.push_back("--only-binary=" + package);
  return pins;
}

/// Resolves the extras together with the pins, so that neither can replace the other.
Result<> install_with_extras(Workshop& workshop, const Pip& pip, const Target& target) {
  const Plan& plan = target.manifest.plan;
  const auto listed = [&](const char* name, const Strings& lines) {
    return os::write_file(os::join_path(workshop.scratch(), name), requirements_text(lines));
  };
  TRY(listed("extras.txt", target.extras));
  Strings limits = limits_of(plan);
  // pip cannot be asked beforehand what it would choose, so it is told that there is no such
  // release.
  for (const std::string& twin : pip.is_uv ? Strings() : nvidia_twins(plan))
    limits.push_back(twin + "<0");
  TRY(listed("limits.txt", limits));
  Strings arguments = with_own_wheel(plan.pins, plan);
  append(arguments, {"-r", "extras.txt", "-c", "limits.txt"});
  const auto explained = [&](const Error& error) {
    if (is_interruption(error)) return error;
    std::optional<Error> conflict = conflict_in(workshop.last().transcript, target.extras, plan);
    if (conflict && target.from_bundle)
      conflict->hint =
          say("Only what is in the bundle can be installed. Give bundle the same option.");
    return conflict.value_or(error);
  };
  if (!pip.is_uv) return pip.run(workshop, arguments).map_error(explained);

  TRY_SET(Strings chosen, pip.dry_run(workshop, arguments).map_error(explained));
  TRY(check_nvidia_twins(chosen, plan));
  Strings sources;
  std::ranges::copy_if(target.extras, std::back_inserter(sources),
                       [](const std::string& line) { return line.starts_with('-'); });
  if (std::erase_if(chosen, [&](const std::string& line) { return is_twin(line, plan); }) > 0) {
    append(chosen, sources);
    TRY(listed("extras.txt", chosen));
    arguments = {"-r", "extras.txt", "--no-deps"};
  }
  return pip.install(workshop, arguments, sources).map_error(explained);
}

}  // namespace

Result<> install_packages(Workshop& workshop, const Target& target,
                          const std::optional<Lock>& lock) {
  const Plan& plan = target.manifest.plan;
  TRY_SET(Pip pip, choose_pip(workshop, {target.python()}, plan.python));
  if (target.from_bundle) {
    const std::string wheels =
        os::join_path(os::join_path(target.prefix, layout::bundle), "wheels");
    append(pip.command, {"--no-index", "--find-links", file_url(wheels), "--no-build-isolation"});
    if (pip.is_uv) pip.command.emplace_back("--offline");
    pip.compile.clear();
  }
  if (lock) {
    Strings arguments = with_own_wheel(lock->pip, plan);
    arguments.emplace_back("--no-deps");
    TRY(pip.install(workshop, arguments));
  } else if (target.extras.empty()) {
    TRY(pip.install(workshop, with_own_wheel(plan.pins, plan)));
  }
  if (!target.extras.empty()) TRY(install_with_extras(workshop, pip, target));
  // Only a cache of our own is sure to be still there next time.
  if (!pip.is_uv || target.from_bundle ||
      !os::is_within(workshop.environment().text("UV_CACHE_DIR"), workshop.cache()))
    return {};
  return os::write_file(cached_marker(target.manifest), "");
}

Result<> unpack_with_pip(Workshop& workshop, const std::string& python, const Version& version,
                         Strings requirements, const std::string& folder) {
  Strings pythons = {python};
  append(pythons, pythons_on_path(workshop));
  append(requirements,
         {"--no-deps", "--target", folder, "--only-binary=numpy", "--only-binary=tensorflow"});
  TRY_SET(const Pip pip, choose_pip(workshop, pythons, version));
  return pip.install(workshop, requirements);
}

}  // namespace gpuready::install
