#include "model/marker.hpp"

#include "base/words.hpp"
#include "model/package_version.hpp"

namespace gpuready {
namespace {

/// No value for a name that is no variable.
std::optional<std::string> value_of_variable(std::string_view name, const MarkerValues& values) {
  const Version& python = values.python;
  const bool windows = values.on_windows;
  if (name == "python_version") return python.first(2).str();
  if (name == "python_full_version" || name == "implementation_version")
    return python.size() > 2 ? python.str() : python.str() + ".99";
  if (name == "os_name") return windows ? "nt" : "posix";
  if (name == "sys_platform") return windows ? "win32" : "linux";
  if (name == "platform_system") return windows ? "Windows" : "Linux";
  if (name == "platform_machine") return windows ? "AMD64" : values.processor;
  if (name == "implementation_name") return "cpython";
  if (name == "platform_python_implementation" || name == "python_implementation") return "CPython";
  if (name == "platform_release" || name == "platform_version") return "";
  if (name == "extra") return package_name(values.extra);
  return std::nullopt;
}

bool compare_values(const std::string& left, const std::string& comparison,
                    const std::string& right, bool as_versions) {
  if (comparison.ends_with("in")) return contains(right, left) == (comparison == "in");
  if (const auto specifier = Specifier::parse(comparison + right); specifier && as_versions)
    return specifier->allows(left);
  // Other text has no order.
  if (comparison == "!=") return left != right;
  return left == right && has(words("==", "<=", ">="), comparison);
}

}  // namespace

class Marker::Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::optional<Marker> whole() {
    auto marker = joined("or", 0);
    return trim(rest_).empty() ? marker : std::nullopt;
  }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    const bool found =
        is_alphanumeric(token.front()) ? written_name(rest_) == token : rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  /// "and" binds more tightly than "or".
  std::optional<Marker> joined(const std::string& word, int depth) {
    Marker marker;
    marker.operation_ = word;
    do {
      auto part = word == "or" ? joined("and", depth) : single(depth);
      if (!part) return std::nullopt;
      marker.parts_.push_back(std::move(*part));
    } while (take(word));
    return marker;
  }

  std::optional<Marker> single(int depth) {
    constexpr int deepest = 32;
    if (depth < deepest && take("(")) {
      auto inner = joined("or", depth + 1);
      return take(")") ? inner : std::nullopt;
    }
    Marker marker;
    if (!operand(marker.left_)) return std::nullopt;
    if (take("not")) {
      if (take("in")) marker.operation_ = "not in";
    } else {
      for (const char* sign : {"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in"}) {
        if (marker.operation_.empty() && take(sign)) marker.operation_ = sign;
      }
    }
    if (marker.operation_.empty() || !operand(marker.right_)) return std::nullopt;
    return marker;
  }

  bool operand(Operand& read) {
    for (const char* quote : {"\"", "'"}) {
      if (!take(quote)) continue;
      const std::size_t end = rest_.find(quote);
      if (end == std::string_view::npos) return false;
      read = {std::string(rest_.substr(0, end)), false};
      rest_.remove_prefix(end + 1);
      return true;
    }
    // Old packages write "sys.platform".
    read = {replace_all(written_name(rest_), ".", "_"), true};
    rest_.remove_prefix(read.text.size());
    return value_of_variable(read.text, {}).has_value();
  }

  std::string_view rest_;
};

std::optional<Marker> Marker::parse(std::string_view text) { return Parser(text).whole(); }

bool Marker::holds(const MarkerValues& values) const {
  const auto part_holds = [&](const Marker& part) { return part.holds(values); };
  if (operation_ == "and") return std::ranges::all_of(parts_, part_holds);
  if (operation_ == "or") return std::ranges::any_of(parts_, part_holds);

  const std::string& variable = left_.is_variable ? left_.text : right_.text;
  const auto value = [&](const Operand& operand) {
    if (operand.is_variable) return value_of_variable(operand.text, values).value_or("");
    return variable == "extra" ? package_name(operand.text) : operand.text;
  };
  const bool as_versions = has(
      words("python_version", "python_full_version", "implementation_version", "platform_release"),
      variable);
  return compare_values(value(left_), operation_, value(right_), as_versions);
}

Strings Marker::extras() const {
  Strings names;
  for (const Marker& part : parts_) append(names, part.extras());
  if (left_.is_variable && left_.text == "extra") names.push_back(right_.text);
  if (right_.is_variable && right_.text == "extra") names.push_back(left_.text);
  return names;
}

std::string_view written_name(std::string_view text) {
  const auto in_name = [](char c) { return is_alphanumeric(c) || contains("-_.", {&c, 1}); };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

std::string package_name(std::string_view text) {
  std::string name;
  for (const char c : lower(written_name(text))) {
    if (is_alphanumeric(c)) {
      name += c;
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  return name;
}

}  // namespace gpuready
