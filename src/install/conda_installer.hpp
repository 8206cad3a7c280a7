#pragma once

#include "install/workshop.hpp"

/// Installs with micromamba, in three steps: it chooses the packages, gpuready downloads them, and
/// it unpacks them. By itself it resumes no download, and unpacks each package under a copy of its
/// address, which on Windows passes the limit of 259 characters.
namespace gpuready::install {

Result<> conda_install(Workshop& workshop, const std::string& micromamba, const std::string& prefix,
                       const Strings& specs);

/// Only the first step. `specs` may end with options. Gives micromamba's "actions": conda's record
/// of each package under "LINK", after those that it needs, and under "FETCH" if it is not cached.
Result<Value> conda_solve(Workshop& workshop, const std::string& micromamba,
                          const std::string& prefix, const Strings& specs,
                          const std::string& subdir);

/// Only the last step, for the packages of an explicit list. Their files are in `conda_cache`.
Result<> conda_unpack(Workshop& workshop, const std::string& micromamba, const std::string& prefix,
                      const std::string& list);

}  // namespace gpuready::install
