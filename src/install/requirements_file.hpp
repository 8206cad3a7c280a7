#pragma once

#include "base/result.hpp"
#include "model/requirement.hpp"
#include "os/environment.hpp"

/// Reads the packages that the user adds to a plan, as pip does:
/// https://pip.pypa.io/en/stable/reference/requirements-file-format/
/// Every path becomes an absolute file: address, since the installers run in a folder of
/// gpuready's.
namespace gpuready::install {

/// One word given to --with, which may list several packages with commas between them.
Result<Requirements> read_extra(const std::string& typed);
/// Follows -r and -c. `environment` has the values for ${NAME}.
Result<Requirements> read_requirements(const std::string& file, const os::Environment& environment);

/// Writes the lines as a file that pip and uv read the same in every locale.
Result<> write_requirements(const std::string& folder, const char* name, const Strings& lines);

std::string file_url(const std::string& absolute_path);
/// The reverse. Empty for any other kind of address.
std::string path_of_url(const std::string& url);

}  // namespace gpuready::install
