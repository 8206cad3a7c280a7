#pragma once

#include <tl/expected.hpp>
#include <utility>

#include "base/message.hpp"

namespace gpuready {

struct Error {
  enum class Kind { failed, bad_input, interrupted };

  Kind kind = Kind::failed;
  Message message;
  Message hint;
  /// The last words of the program that failed, if one did.
  std::string output;
  /// For a script to tell it by, where one has need to.
  std::string_view id = {};
};

template <class T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

inline Failure fail(Error error) { return Failure(std::move(error)); }

/// The job could not be done.
inline Failure fail(Message message, Message hint = {}, std::string output = {}) {
  return fail(Error{Error::Kind::failed, std::move(message), std::move(hint), std::move(output)});
}

/// Another gpuready holds a lock, so the same command may work in a while.
inline Failure locked_out(Message message, Message hint) {
  return fail(Error{Error::Kind::failed, std::move(message), std::move(hint), {}, "locked"});
}

/// What the user typed, or a file they gave, is at fault.
inline Failure bad_input(Message message, Message hint = {}) {
  return fail(Error{Error::Kind::bad_input, std::move(message), std::move(hint), {}});
}

inline bool is_interruption(const Error& error) { return error.kind == Error::Kind::interrupted; }

}  // namespace gpuready

#define GPUREADY_PASTE(a, b) a##b
#define GPUREADY_RESULT(line) GPUREADY_PASTE(result_, line)
#define GPUREADY_TRIED(number) GPUREADY_PASTE(tried_, number)
#define GPUREADY_TRY(tried, ...)                                                               \
  do {                                                                                         \
    if (auto tried = (__VA_ARGS__); !tried) return ::gpuready::fail(std::move(tried.error())); \
  } while (false)

/// Returns the error of a failed `Result` to the caller. Each has a variable of its own, so that
/// one can stand in a lambda inside another.
#define TRY(...) GPUREADY_TRY(GPUREADY_TRIED(__COUNTER__), __VA_ARGS__)

/// Like `TRY`, and gives the value to `target`: `TRY_SET(auto text, read_file(path));`
#define TRY_SET(target, expression)                                        \
  auto GPUREADY_RESULT(__LINE__) = (expression);                           \
  if (!GPUREADY_RESULT(__LINE__)) {                                        \
    return ::gpuready::fail(std::move(GPUREADY_RESULT(__LINE__).error())); \
  }                                                                        \
  target = std::move(*GPUREADY_RESULT(__LINE__))
