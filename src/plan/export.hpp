#pragma once

#include <string>

#include "model/plan.hpp"

namespace gpuready::plan {

enum class Format { requirements, conda, dockerfile };
constexpr auto names_of(Format /*tag*/) { return words("requirements", "conda", "dockerfile"); }

/// A plan, with all that goes into its environment.
struct Recipe {
  Plan plan;
  std::string name;
  /// Specs for conda, Python's among them.
  Strings conda;
  /// The pins, and what the user has added.
  Requirements pip;
};

/// Whether `export_recipe` made this text, and nobody has changed it since.
bool is_unchanged_export(std::string_view text);

/// A file for another tool. What that tool cannot do, and gpuready's start-up hook would have done,
/// is in its comments. Fails if the format cannot express the plan at all.
Result<std::string> export_recipe(const Recipe& recipe, Format format);

}  // namespace gpuready::plan
