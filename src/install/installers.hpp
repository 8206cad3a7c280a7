#pragma once

#include <optional>

#include "install/workshop.hpp"

/// The command lines for micromamba, uv and pip.
namespace gpuready::install {

/// Puts Python, and the plan's conda packages, into the empty prefix. Python comes from
/// conda-forge, or from uv if micromamba cannot be had; the manifest records which Python it
/// became.
Result<> install_python(Workshop& workshop, Target& target, const std::optional<Lock>& lock);

/// With uv, or with pip where uv cannot be had or the Python is too old for it.
Result<> install_packages(Workshop& workshop, const Target& target,
                          const std::optional<Lock>& lock);

Strings conda_specs(const Plan& plan);
Strings pythons_on_path(const Workshop& workshop);
Result<> install_with_conda(Workshop& workshop, const Strings& specs, const std::string& folder);
/// conda's records of the packages that `specs` would install on another system, each after those
/// that it needs.
Result<Value> solve_with_conda(Workshop& workshop, const Strings& specs, WheelPlatform platform,
                               const std::optional<Version>& glibc);

/// These put packages, without those that they require, into a folder of their own.
Result<> unpack_with_pip(Workshop& workshop, const std::string& python, const Version& version,
                         Strings requirements, const std::string& folder);
Result<> unpack_with_conda(Workshop& workshop, Strings specs, const std::string& folder);

}  // namespace gpuready::install
