#pragma once

#include "base/result.hpp"

/// A module file, with which Lmod's `module load NAME` puts an environment on PATH.
namespace gpuready::install {

std::string module_file(const std::string& folder, const std::string& name);
std::string module_text(const std::string& prefix);
/// Whether the file is there, and as gpuready wrote it for that prefix.
bool is_module_of(const std::string& file, const std::string& prefix);
/// Refuses to take the place of any other file.
Result<> check_module_file(const std::string& file, const std::string& prefix);

}  // namespace gpuready::install
