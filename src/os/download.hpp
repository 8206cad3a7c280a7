#pragma once

#include <string>

#include "base/result.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"

namespace gpuready::os {

/// Fetches a file of up to 256 MiB through the system's proxy settings and certificates,
/// following redirects. `scratch` is a folder that it may write to.
Result<std::string> download(const std::string& url, const std::string& scratch,
                             const Environment& environment, const Watcher& watcher);

constexpr std::uint64_t largest_download = 256 * mebibyte;

}  // namespace gpuready::os
