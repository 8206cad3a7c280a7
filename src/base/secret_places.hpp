#pragma once

#include <vector>

#include "base/text.hpp"

/// Where in a text secrets stand, going by the shape of the addresses in it. For secrets.cpp.
namespace gpuready::secret_places {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// "user:password" before an @, or a token there.
std::vector<Span> logins(std::string_view text);
/// Tokens in a path or a query.
std::vector<Span> tokens(std::string_view text);

/// The length of the line break at `at`, with the margin of the next line; 0 if there is none.
std::size_t wrap_at(std::string_view text, std::size_t at);

}  // namespace gpuready::secret_places
