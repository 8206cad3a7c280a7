#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/value.hpp"

namespace gpuready {
namespace {

using Json = nlohmann::ordered_json;

constexpr int deepest_nesting = 64;

Value from_library(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get_ref<const std::string&>();
  Value value;
  if (json.is_array()) {
    value = Value::list();
    for (const Json& item : json) value.push(from_library(item));
  } else if (json.is_object()) {
    value = Value::object();
    for (const auto& member : json.items()) value.add(member.key(), from_library(member.value()));
  }
  return value;
}

Json to_library(const Value& value) {
  Json json;
  switch (value.type()) {
    case Value::Type::null: break;
    case Value::Type::boolean: return *value.flag();
    case Value::Type::integer: return *value.integer();
    case Value::Type::real: return *value.real();
    case Value::Type::text: return value.text();
    case Value::Type::list:
      json = Json::array();
      for (const Value& item : value.items()) json.push_back(to_library(item));
      break;
    case Value::Type::object:
      json = Json::object();
      for (std::size_t i = 0; i < value.keys().size(); ++i) {
        json[value.keys()[i]] = to_library(value.items()[i]);
      }
      break;
  }
  return json;
}

}  // namespace

Result<Value> parse_json(std::string_view bytes) {
  bool too_deep = false;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    too_deep = too_deep || depth > deepest_nesting;
    return !too_deep;
  };
  try {
    const Json json = Json::parse(decode_text(bytes), limit_depth);
    if (too_deep) return bad_input(say("it is nested more than {} deep", deepest_nesting));
    return from_library(json);
  } catch (const Json::parse_error& error) {
    return bad_input(say("it is not valid JSON (at character {})", error.byte));
  } catch (const Json::out_of_range&) {
    return bad_input(say("it holds a number that is too large"));
  }
}

std::string to_json_text(const Value& value, bool indented) {
  return to_library(value).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         '\n';
}

}  // namespace gpuready
