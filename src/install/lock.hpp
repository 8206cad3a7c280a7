#pragma once

#include <string>

#include "install/builds.hpp"
#include "install/manifest.hpp"

namespace gpuready::install {

/// The exact packages of an environment. It names no index or channel, so it works with any mirror
/// and holds no secrets.
struct Lock {
  Plan plan;
  /// "name=version=build"; empty if Python did not come from conda-forge.
  Strings conda;
  /// "name==version"
  Strings pip;
  /// Of `plan.wheel_file`, if there is one.
  std::string wheel_sha256;
  /// Of the packages in `pip`. A lock of 0.1.0 or of a bundle has none.
  std::vector<PackageBuild> builds = {};
};

Result<Lock> lock_environment(const std::string& prefix, const Manifest& manifest);
Result<Lock> lock_from_json(const Value& json);
Value to_json(const Lock& lock);
Result<Lock> load_lock(const std::string& file);
Result<> save_lock(const std::string& file, const Lock& lock);
/// The plan's pins, with the lock's version in place of each that the lock does not meet. A lock
/// may be older than today's pins.
Strings pins_under(const Lock& lock, const Strings& pins);

/// The same for locks with the same packages.
std::string digest_of(const Lock& lock);

/// For each package that came from an address and not from an index: a line of `extras`, or else
/// its wheel, beside the lock's `file` or where it was. Fails if there is none, rather than take
/// the index's package of that name.
Result<Requirements> own_builds_of(const Lock& lock, const std::string& file,
                                   const Requirements& extras);
/// The lock's wheels, with each address in `extras` in place of the index's package.
Strings locked_lines(const Lock& lock, const Requirements& extras);

}  // namespace gpuready::install
