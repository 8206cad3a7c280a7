#pragma once

#include "base/text.hpp"

/// Keeps passwords and tokens out of every output, log and stored file.
///
/// They are found by their place: in an address's login, path or query, or in a proxy's login
/// without a scheme, even where the line is wrapped. Those that gpuready has seen in the user's
/// settings are also found by their value. `git@` and `${VARIABLE}` are no secrets.
namespace gpuready {

/// `text` with "***" for each secret.
std::string hide_secrets(std::string_view text);

inline bool holds_secret(std::string_view text) { return hide_secrets(text) != text; }

/// Writes a star over each character of a secret, so that offsets into `text` stay right.
void star_secrets(std::string& text);
/// The same for logins alone, which is quick enough for a whole log.
void star_logins(std::string& text);

/// From now on the secrets in these addresses are hidden wherever they stand. Like the language,
/// that holds for the whole process, so that no output can forget it.
void remember_secrets_in(std::string_view text);
/// The same for one argument or variable, whose name may say that its whole value is a secret.
void remember_secrets_of(std::string_view name, std::string_view value);

}  // namespace gpuready
