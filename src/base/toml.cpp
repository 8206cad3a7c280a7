#include <toml++/toml.h>

#include "base/value.hpp"

namespace gpuready {
namespace {

Value from_library(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  Value value;
  if (const auto* array = node.as_array()) {
    value = Value::list();
    for (const toml::node& item : *array) value.push(from_library(item));
  } else if (const auto* table = node.as_table()) {
    value = Value::object();
    for (const auto& [key, member] : *table) value.add(key.str(), from_library(member));
  }
  return value;
}

}  // namespace

Result<Value> parse_toml(std::string_view text) {
  try {
    return from_library(toml::parse(text));
  } catch (const toml::parse_error& error) {
    return bad_input(say("line {}: {}", error.source().begin.line, error.description()));
  }
}

}  // namespace gpuready
