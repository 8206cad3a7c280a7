#pragma once

#include <string_view>

namespace gpuready {

/// A file that the build embedded (see cmake/Embed.cmake), by its file name; empty if there is
/// none.
std::string_view resource(std::string_view name);

}  // namespace gpuready
