#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "explain/notebook.hpp"

namespace gpuready::explain {

/// `os::from_code_page`, handed in because this folder does not touch the system.
using CodePages = std::optional<std::string> (*)(std::string_view bytes, int page);

/// Turns a log's bytes into UTF-8, a block at a time. A block ends with a line where it can.
class Decoder {
 public:
  /// Without `code_pages`, bytes that are not Unicode become U+FFFD.
  explicit Decoder(CodePages code_pages) : code_pages_(code_pages) {}

  /// The text that is ready, often none. Fails if the input is not text.
  Result<std::string> decode(std::string_view bytes, bool is_last);
  bool is_notebook() const { return notebook_.has_value(); }

 private:
  Result<> recognise(bool is_last);
  /// These three take what they can of `bytes_`. cmd and PowerShell 5 append to one log in
  /// different encodings, so `unit_` may change at the start of any line.
  std::string from_units(bool is_last);
  std::string from_narrow_lines();
  std::string from_wide_units(bool is_last);
  std::string from_code_page(std::string_view block);

  CodePages code_pages_;
  bool recognised_ = false;
  /// 2 for UTF-16, 4 for UTF-32.
  std::size_t unit_ = 1;
  bool big_endian_ = false;
  bool at_line_start_ = false;
  std::optional<Notebook> notebook_;
  int page_ = 0;
  int guesses_left_ = 32;
  std::string bytes_;
  std::string unfinished_;
};

}  // namespace gpuready::explain
