#include "base/message.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

namespace gpuready {

Message Message::verbatim(std::string_view text) {
  Message message;
  message.text_ = text;
  return message;
}

std::string Message::str() const {
  if (!is_pattern_) return text_;
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const Message& argument : arguments_) store.push_back(argument.str());
  return fmt::vformat(text_, store);
}

}  // namespace gpuready
