#include "explain/notebook.hpp"

#include "base/text.hpp"
#include "model/names.hpp"

namespace gpuready::explain {

bool Notebook::starts_one(std::string_view head) {
  const std::string_view start = trim(head.substr(0, 64));
  if (!start.starts_with('{')) return false;
  const std::string_view key = trim(start.substr(1));
  // The metadata may be long, and a log in JSON may start with that key too.
  const auto shows = [&](std::string_view word) { return contains(head, word); };
  return key.starts_with("\"cells\"") || key.starts_with("\"nbformat") ||
         key.starts_with("\"worksheets\"") ||
         (key.starts_with("\"metadata\"") &&
          std::ranges::any_of(
              words("\"cell_type\"", "\"cells\"", "\"kernelspec\"", "\"language_info\"",
                    "\"nbformat", "\"widgets\"", "\"colab\"", "vnd.jupyter"),
              shows));
}

void Notebook::take_outside_string(char c) {
  if (c == '"') {
    in_string_ = true;
    if (!in_value_) key_.clear();
    is_output_ =
        in_value_ && has(words("text", "text/plain", "traceback", "ename", "evalue"), key_);
  } else if (c == ':') {
    in_value_ = true;
  } else if (c == '[' || c == ']') {
    in_list_ = c == '[';
  } else if (c == '{' || c == '}' || (c == ',' && !in_list_)) {
    in_value_ = in_list_ = false;
  }
}

std::string Notebook::outputs_in(std::string_view json) {
  constexpr std::size_t longest_key = 32;
  std::string text;
  for (const char c : json) {
    if (!in_string_) {
      take_outside_string(c);
    } else if (escaped_) {
      escaped_ = false;
      if (!is_output_) continue;
      if (c == 'u') text += '\\';
      text += c == 'n' || c == 'r' ? '\n' : c == 't' || c == 'b' || c == 'f' ? ' ' : c;
    } else if (c == '\\') {
      escaped_ = true;
    } else if (c == '"') {
      in_string_ = false;
      if (is_output_ && !text.ends_with('\n')) text += '\n';
    } else if (is_output_) {
      text += c;
    } else if (!in_value_ && key_.size() < longest_key) {
      key_ += c;
    }
  }
  return text;
}

}  // namespace gpuready::explain
