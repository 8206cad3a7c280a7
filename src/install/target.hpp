#pragma once

#include <optional>
#include <string>

#include "install/bundle.hpp"

namespace gpuready::install {

struct Request {
  std::optional<std::string> name;
  std::optional<std::string> prefix;
  Wishes wishes;
  std::optional<Lock> lock;
  /// What --with, -r and --jupyter add.
  Requirements extras = {};
  /// With one, `lock` is its lock.
  std::optional<Bundle> bundle = {};
};

/// Where a plan goes, and what is there already.
struct Target {
  std::string prefix;
  /// A new one, or the one that an earlier run left for the same plan.
  Manifest manifest;
  /// The folder holds an environment of ours, whole or not.
  bool exists = false;
  /// Those of the request, as they fit this environment's plan.
  Requirements extras = {};
  /// A finished environment lacks a package of its plan, of the extras or of the request's lock.
  bool lacks_packages = false;
  /// Its packages come from `layout::bundle` alone.
  bool from_bundle = false;

  std::string python() const { return os::join_path(prefix, manifest.python); }
};

/// Changes nothing. Refuses a folder that holds anything else, including a finished environment
/// that is not what the user asks for.
Result<Target> choose_target(const Home& home, const Request& request, const Plan& plan);

/// What is left to do: everything, the rest of an interrupted run, the packages and files that have
/// been removed or replaced since, or nothing.
std::vector<Action> actions_left(const Target& target);

/// Refuses if the work that is left will not fit in `free_bytes`.
Result<> check_disk(const Target& target, std::optional<std::uint64_t> free_bytes);

/// A file in the cache that says that it holds all of this plan's downloads.
std::string cached_marker(const Manifest& manifest);

}  // namespace gpuready::install
