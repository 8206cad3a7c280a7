#include "base/value.hpp"

namespace gpuready {

Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value Value::list() {
  Value value;
  value.type_ = Type::list;
  return value;
}

Value Value::object(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value value;
  value.type_ = Type::object;
  for (const auto& [key, member] : members) value.add(key, member);
  return value;
}

void Value::push(Value item) { items_.push_back(std::move(item)); }

void Value::add(std::string_view key, Value member) {
  keys_.emplace_back(key);
  items_.push_back(std::move(member));
}

const Value& Value::operator[](std::string_view key) const {
  static const Value absent;
  for (std::size_t i = keys_.size(); i-- > 0;) {
    if (keys_[i] == key) return items_[i];
  }
  return absent;
}

std::optional<bool> Value::flag() const {
  if (type_ != Type::boolean) return std::nullopt;
  return integer_ != 0;
}

std::optional<std::int64_t> Value::integer() const {
  if (type_ != Type::integer) return std::nullopt;
  return integer_;
}

std::optional<std::uint64_t> Value::count() const {
  if (type_ != Type::integer || integer_ < 0) return std::nullopt;
  return static_cast<std::uint64_t>(integer_);
}

std::optional<double> Value::real() const {
  if (type_ == Type::integer) return static_cast<double>(integer_);
  if (type_ != Type::real) return std::nullopt;
  return real_;
}

Strings Value::texts() const {
  Strings result;
  for (const Value& item : items_) result.push_back(item.text());
  return result;
}

std::vector<Version> Value::versions() const {
  std::vector<Version> result;
  for (const Value& item : items_) {
    if (const auto version = item.version()) result.push_back(*version);
  }
  return result;
}

Value change_texts(const Value& value, const TextChange& change, std::string_view key) {
  if (value.type() == Value::Type::text) return change(key, value.text());
  if (value.items().empty()) return value;
  const bool is_list = value.type() == Value::Type::list;
  Value copy = is_list ? Value::list() : Value::object();
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const std::string_view name = is_list ? key : value.keys()[i];
    Value item = change_texts(value.items()[i], change, name);
    is_list ? copy.push(std::move(item)) : copy.add(name, std::move(item));
  }
  return copy;
}

}  // namespace gpuready
