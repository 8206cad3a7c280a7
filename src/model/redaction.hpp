#pragma once

#include "base/value.hpp"

namespace gpuready {

/// A snapshot's JSON without secrets, and with "USER" and "HOST" in place of those names, however
/// they are spelled. Whatever follows /home/ or \Users\ counts as a user's name too.
Value redact(const Value& json, const Strings& users, const Strings& hosts);

}  // namespace gpuready
