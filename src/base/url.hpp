#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuready {

/// An http or https address.
struct Url {
  std::string scheme;
  /// Both without their percent escapes.
  std::string user;
  std::string password;
  /// In lower case. An IPv6 address keeps its brackets.
  std::string host;
  int port = 0;
  /// With the query. Never empty.
  std::string path;

  static std::optional<Url> parse(std::string_view text);

  bool is_secure() const { return scheme == "https"; }
  bool is_loopback() const;
  /// The host, and the port unless it is the scheme's own.
  std::string authority() const;
  /// Whether a list as in NO_PROXY names the host: by itself, its domain or its IPv4 network.
  bool is_listed_in(std::string_view hosts) const;
};

/// The address that a link on the page at `page` leads to, without its fragment.
std::string follow_link(std::string_view page, std::string_view link);
/// `url` with the name and password of `model`, if that is on the same server.
std::string with_login_of(const std::string& model, const std::string& url);

/// Escapes every byte that is not plain ASCII, or that means something in a settings file.
std::string escape_url(std::string_view url);
/// "%2F" becomes "/".
std::string unescape_url(std::string_view text);

std::string base64(std::string_view bytes);

}  // namespace gpuready
