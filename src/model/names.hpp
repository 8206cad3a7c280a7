#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include "base/words.hpp"

namespace gpuready {

/// An enum's words in JSON and on the command line are a `names_of(Enum)` beside it, in its order.
template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(Enum{}).at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> named(std::string_view name) {
  const auto names = names_of(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names.at(i) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gpuready
