#pragma once

#include <string>

#include "model/plan.hpp"

namespace gpuready::install {

/// micromamba pastes the prefix into Python source and shell lines without escaping it. If it holds
/// a quote, a backslash, a dollar or a backtick, this mends Python's build settings and the
/// scripts in bin, such as pip.
Result<> repair_pasted_prefix(const std::string& prefix, const Plan& plan);

}  // namespace gpuready::install
