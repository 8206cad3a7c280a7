#pragma once

#include <string>

#include "install/manifest.hpp"

namespace gpuready::install {

/// The exact packages of an environment. It names no index or channel, so it works with any mirror
/// and can hold no credentials.
struct Lock {
  Plan plan;
  /// "name=version=build"; empty if Python did not come from conda-forge.
  Strings conda;
  /// "name==version"
  Strings pip;
  /// Of `plan.wheel_file`, if there is one.
  std::string wheel_sha256;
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

/// The names in site-packages, without Python's own cache.
Strings package_entries(const std::string& prefix, const Plan& plan);
/// "name==version" for each package that pip or uv put in the environment.
Strings installed_packages(const std::string& prefix, const Manifest& manifest);
/// Whether those packages satisfy one of a plan's pins, which use "==", "<=" or "<".
bool meets_pin(const Strings& installed, std::string_view pin);

}  // namespace gpuready::install
