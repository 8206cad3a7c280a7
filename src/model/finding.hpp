#pragma once

#include <string>
#include <vector>

#include "base/value.hpp"
#include "model/names.hpp"

namespace gpuready {

enum class Severity { error, warning, info };
constexpr auto names_of(Severity /*tag*/) { return words("error", "warning", "info"); }

enum class Verdict { gpu, cpu_only, broken, unknown };
constexpr auto names_of(Verdict /*tag*/) { return words("gpu", "cpu-only", "broken", "unknown"); }

struct Fix {
  Message summary;
  std::vector<Strings> commands;
};

struct Finding {
  std::string id;
  Severity severity = Severity::error;
  std::string subject;
  Message message;
  Strings evidence;
  Fix fix;
};

bool has_error(const std::vector<Finding>& findings);
Value to_json(const std::vector<Finding>& findings);
/// Their sentences stay in the language in which they were written.
std::vector<Finding> findings_from_json(const Value& json);

}  // namespace gpuready
