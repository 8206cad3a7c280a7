#pragma once

#include <array>
#include <string_view>

namespace gpuready {

template <class... Words>
constexpr auto words(Words... each) {
  return std::array<std::string_view, sizeof...(Words)>{each...};
}

}  // namespace gpuready
