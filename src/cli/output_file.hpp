#pragma once

#include <functional>

#include "base/result.hpp"

namespace gpuready::cli {

/// Writes the result of `-o FILE`. A link, a pipe or a device stays what it is. A file with
/// anything in it is replaced only if `is_ours` takes its text for an earlier result.
Result<> write_output(const std::string& file, std::string_view text,
                      const std::function<bool(std::string_view)>& is_ours);

}  // namespace gpuready::cli
