#pragma once

#include "base/value.hpp"

namespace gpuready {

/// Every stored file says what it is and which version of that format it has:
/// `{"gpuready": "lock", "format": 1, …}`.
inline Value stored_document(std::string_view kind, int format) {
  return Value::object({{"gpuready", kind}, {"format", format}});
}

inline Result<> check_stored_document(const Value& json, std::string_view kind, int newest_format) {
  const auto format = json["format"].integer();
  if (json["gpuready"].text() != kind || !format) {
    return bad_input(say("it is not a gpuready {}", kind));
  }
  if (*format > newest_format) {
    return bad_input(say("a newer gpuready wrote it (format {})", *format),
                     say("Update gpuready."));
  }
  return {};
}

/// Puts the file's name before an error that says "it is …".
inline Failure unusable_file(const std::string& path, const Error& error) {
  return bad_input(say("Cannot use {}: {}.", path, error.message), error.hint);
}

}  // namespace gpuready
