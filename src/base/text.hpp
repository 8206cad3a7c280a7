#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuready {

using Strings = std::vector<std::string>;

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;

std::string_view trim(std::string_view text);
/// Every piece, empty ones too; never an empty list.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const Strings& pieces, std::string_view separator);
/// Lower-cases ASCII letters and leaves every other byte alone.
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view piece);
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_digit(char c);
bool is_alphanumeric(char c);

/// Digits only: no sign, space or prefix.
std::optional<std::uint64_t> parse_number(std::string_view text, int base = 10);
std::string hex(std::uint64_t number, int digits);
std::string decimal(double number, int places);
/// "640 MiB", "1.4 GiB".
std::string format_bytes(std::uint64_t bytes);

std::size_t edit_distance(std::string_view a, std::string_view b);
/// The last `count` lines that are not blank.
std::string last_lines(std::string_view text, std::size_t count);

template <class Range, class T>
bool has(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first element that satisfies `test`, or null.
template <class Range, class Test>
auto find_first(Range& range, Test test) -> decltype(&*std::begin(range)) {
  const auto found = std::find_if(std::begin(range), std::end(range), test);
  return found == std::end(range) ? nullptr : &*found;
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace gpuready
