#include "ui/safe_text.hpp"

#include "base/encoding.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"

namespace gpuready::ui {
namespace {

/// The controls that JSON allows in a string: DEL and C1, Unicode's Bidi_Control, and its
/// separators of lines and paragraphs.
bool is_high_control(char32_t c) {
  return (c >= 0x7F && c < 0xA0) || c == 0x61C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string safe_text(std::string_view text) {
  std::u32string points = code_points(printable(text));
  std::erase_if(points, is_high_control);
  return hide_secrets(to_utf8(points));
}

std::string safe_line(std::string_view text) {
  return replace_all(replace_all(safe_text(text), "\n", " "), "\t", " ");
}

std::string safe_json(const Value& json, bool indented, bool only_ascii) {
  const std::string plain = to_json_text(
      change_texts(json,
                   [](std::string_view, const std::string& text) { return hide_secrets(text); }),
      indented);
  std::string text;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view here = rest;
    if (const char32_t c = take_code_point(rest); only_ascii && c > 0xFFFF) {
      text += "\\u" + hex(0xD7C0 + (c >> 10U), 4) + "\\u" + hex(0xDC00 + (c & 0x3FFU), 4);
    } else if (is_high_control(c) || (only_ascii && c > 0x7F)) {
      text += "\\u" + hex(c, 4);
    } else {
      text += here.substr(0, here.size() - rest.size());
    }
  }
  return text;
}

}  // namespace gpuready::ui
