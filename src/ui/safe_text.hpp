#pragma once

#include <string>
#include <string_view>

#include "base/value.hpp"

/// Whatever is shown goes through one of these, since a log, a name or a path may hold anything.
/// None lets through an escape code, a control character, a change of writing direction, or the
/// secrets of base/secrets.hpp. Text is cut only afterwards: half a URL cannot be recognised.
namespace gpuready::ui {

/// Keeps line feeds and tabs.
std::string safe_text(std::string_view text);
/// Has spaces in their place.
std::string safe_line(std::string_view text);
/// Spells such characters as `\uXXXX`, so that a program still reads the exact text.
/// With `only_ascii`, it spells every character beyond ASCII so.
std::string safe_json(const Value& json, bool indented = true, bool only_ascii = false);

}  // namespace gpuready::ui
