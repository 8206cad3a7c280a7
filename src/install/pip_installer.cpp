#include "install/extras.hpp"
#include "install/installer_settings.hpp"
#include "install/installers.hpp"
#include "install/large_wheels.hpp"
#include "install/layout.hpp"
#include "install/package_indexes.hpp"
#include "install/tools.hpp"

namespace gpuready::install {
namespace {

/// The options that only say where packages come from.
Strings sources_in(const Requirements& extras) {
  Strings sources = extras.options;
  std::erase_if(sources, [](const std::string& line) {
    return has(words("-e", "--editable", "-r", "--requirement"), split(line, ' ').front());
  });
  return sources;
}

/// What a resolver has chosen, with the hashes that the user gave for it.
std::string line_for(const std::string& chosen, const Requirements& extras) {
  auto line = Requirement::parse(chosen);
  if (!line) return chosen;
  for (const Requirement& given : extras.with_constraints()) {
    if (given.name == line->name) append(line->hashes, given.hashes);
  }
  return line->line();
}

/// uv's install command, or pip's where uv cannot be used.
struct Pip {
  bool is_uv = false;
  Strings command;
  /// For uv, the command that says where wheels are. Empty if none are downloaded.
  Strings compile = {};
  /// Nothing is installed there yet, so no failure can leave packages half replaced.
  bool is_fresh = false;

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

  /// Through a cache that is then removed. The files are moved, in effect, and not copied.
  Result<> run_unshared(Workshop& workshop, Strings arguments) const {
    const std::string cache = os::join_path(workshop.prefix(), layout::own_uv_cache);
    append(arguments, {"--cache-dir", cache, "--link-mode", "hardlink"});
    TRY(run(workshop, arguments));
    return os::remove_tree(cache);
  }

  Result<> install(Workshop& workshop, Strings arguments, const Requirements& extras = {}) const {
    if (compile.empty())
      return is_uv && is_fresh ? run_unshared(workshop, arguments) : run(workshop, arguments);
    TRY_SET(Strings chosen, dry_run(workshop, arguments));
    if (!contains(workshop.last().transcript, "Would download")) return run(workshop, arguments);

    append(chosen, sources_in(extras));
    TRY_SET(const Strings files, fetch_large_wheels(workshop, compile, chosen));
    Strings places;
    Strings large;
    for (const std::string& file : files) {
      append(places, {"--find-links", file_url(os::parent_path(file))});
      const Requirement wheel = Requirement::parse(file_url(file)).value();
      large.push_back(line_for(wheel.name + wheel.versions.str(), extras));
    }
    if (is_fresh && !large.empty()) {
      TRY(write_requirements(workshop.scratch(), "large.txt", large));
      Strings alone = {"-r", "large.txt", "--no-deps", "--no-index"};
      append(alone, places);
      TRY(run_unshared(workshop, alone));
    }
    append(arguments, places);
    return run(workshop, arguments);
  }
};

/// It installs for the first of `pythons`. uv comes through the first that has a pip.
Result<Pip> choose_pip(Workshop& workshop, const Strings& pythons, const Version& version) {
  const Version oldest_python_for_uv{3, 6};
  if (version >= oldest_python_for_uv) {
    if (const auto uv = get_uv(workshop, pythons)) {
      Pip pip{true,
              {*uv, "pip", "install", "--python", pythons.front()},
              {*uv, "pip", "compile", "--python", pythons.front()}};
      // uv has no variable for this.
      if (forbids_indexes(workshop.environment())) {
        pip.command.emplace_back("--no-index");
        pip.compile.clear();
      }
      return pip;
    }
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
  const Requirements& extras = target.extras;
  Strings lines = extras.options;
  append(lines, lines_of(extras.packages));
  TRY(write_requirements(workshop.scratch(), "extras.txt", lines));
  Strings limits = limits_of(plan);
  append(limits, lines_of(extras.constraints));
  // pip cannot be asked beforehand what it would choose, so it is told that there is no such
  // release.
  for (const std::string& twin : pip.is_uv ? Strings() : nvidia_twins(plan))
    limits.push_back(twin + "<0");
  TRY(write_requirements(workshop.scratch(), "limits.txt", limits));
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
  if (std::erase_if(
          chosen, [&](const std::string& line) { return is_twin(package_name(line), plan); }) > 0) {
    for (std::string& line : chosen) line = line_for(line, extras);
    append(chosen, extras.options);
    TRY(write_requirements(workshop.scratch(), "extras.txt", chosen));
    arguments = {"-r", "extras.txt", "--no-deps"};
  }
  return pip.install(workshop, arguments, extras).map_error(explained);
}

Result<> install_locked(Workshop& workshop, const Pip& pip, const Target& target,
                        const Lock& lock) {
  const Plan& plan = target.manifest.plan;
  Requirements extras = target.extras;
  // A resumed run may have been given no lock, and so has not looked for these.
  TRY_SET(const Requirements own,
          own_builds_of(lock, os::join_path(target.prefix, layout::lock), extras));
  extras.add(own);
  Strings lines = with_own_wheel(locked_lines(lock, extras), plan);
  std::ranges::replace(lines, plan.wheel_file, file_url(plan.wheel_file));
  append(lines, sources_in(extras));
  TRY(write_requirements(workshop.scratch(), "locked.txt", lines));
  TRY(pip.install(workshop, {"-r", "locked.txt", "--no-deps"}, extras));

  std::vector<PackageBuild> from_index = lock.builds;
  std::erase_if(from_index, [&](const PackageBuild& build) {
    return std::ranges::any_of(extras.packages, [&](const Requirement& one) {
      return one.name == build.name && !one.url.empty();
    });
  });
  return check_builds(from_index, target.prefix, plan);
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
  pip.is_fresh = target.manifest.state == State::incomplete;
  const bool has_extras = !target.extras.lines().empty();
  const os::Environment usual = workshop.environment();
  const os::Environment mirrored = with_mirror_for_pip(usual);
  const bool pip_keeps_private_index =
      !pip.is_uv && usual.get("PIP_INDEX_URL") != mirrored.get("PIP_INDEX_URL");
  if (lock) {
    TRY(install_locked(workshop, pip, target, *lock));
  } else if (!has_extras || (pip_keeps_private_index && pip.is_fresh)) {
    workshop.environment() = mirrored;
    TRY(pip.install(workshop, with_own_wheel(plan.pins, plan)));
    workshop.environment() = usual;
  }
  if (has_extras) TRY(install_with_extras(workshop, pip, target));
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
  TRY_SET(Pip pip, choose_pip(workshop, pythons, version));
  pip.is_fresh = true;
  append(pip.command, {"--target", folder});
  append(requirements, {"--no-deps", "--only-binary=numpy", "--only-binary=tensorflow"});
  return pip.install(workshop, requirements);
}

}  // namespace gpuready::install
