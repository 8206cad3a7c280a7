#include "base/url.hpp"

#include "base/text.hpp"

namespace gpuready {
namespace {

std::optional<std::uint64_t> ipv4_address(std::string_view text) {
  const auto parts = split(text, '.');
  std::uint64_t address = 0;
  for (const std::string_view part : parts) {
    const auto byte = parse_number(part);
    if (parts.size() != 4 || !byte || *byte > 255) return std::nullopt;
    address = address << 8U | *byte;
  }
  return address;
}

bool is_in_network(std::string_view host, std::string_view network) {
  const auto parts = split(network, '/');
  const auto address = ipv4_address(host);
  const auto start = ipv4_address(parts.front());
  const auto bits = parse_number(parts.back());
  return address && start && bits && *bits <= 32 && (*address ^ *start) >> (32 - *bits) == 0;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  const auto colon = text.find("://");
  Url url;
  url.scheme = lower(text.substr(0, colon));
  if (colon == std::string_view::npos || (url.scheme != "http" && !url.is_secure()) ||
      text.find_first_of("\r\n") != std::string_view::npos) {
    return std::nullopt;
  }
  text = split(text.substr(colon + 3), '#').front();
  std::string_view host = text.substr(0, text.find_first_of("/?"));
  url.path = text.substr(host.size());
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  if (const auto at = host.rfind('@'); at != std::string_view::npos) {
    const std::string_view user = split(host.substr(0, at), ':').front();
    url.user = unescape_url(user);
    if (user.size() < at) url.password = unescape_url(host.substr(0, at).substr(user.size() + 1));
    host.remove_prefix(at + 1);
  }
  url.port = url.is_secure() ? 443 : 80;
  if (const auto at = host.rfind(':'); at != std::string_view::npos && !host.ends_with(']')) {
    const auto port = parse_number(host.substr(at + 1));
    if (!port || *port == 0 || *port > 65535) return std::nullopt;
    url.port = static_cast<int>(*port);
    host = host.substr(0, at);
  }
  const std::string_view marks = host.starts_with('[') ? "[]:." : ".-_";
  const auto fits = [&](char c) { return is_alphanumeric(c) || contains(marks, {&c, 1}); };
  if (host.empty() || !std::ranges::all_of(host, fits)) return std::nullopt;
  url.host = lower(host);
  return url;
}

bool Url::is_loopback() const { return is_listed_in("localhost,::1,127.0.0.0/8"); }

std::string Url::authority() const {
  return port == (is_secure() ? 443 : 80) ? host : host + ':' + std::to_string(port);
}

bool Url::is_listed_in(std::string_view hosts) const {
  const std::string list = replace_all(lower(hosts), " ", ",");
  return std::ranges::any_of(split(list, ','), [&](std::string_view entry) {
    if (entry == "*") return true;
    entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
    const std::string name(entry);
    return host == name || host == '[' + name + ']' || host + ':' + std::to_string(port) == name ||
           host.ends_with('.' + name) || is_in_network(host, name);
  });
}

std::string follow_link(std::string_view page, std::string_view link) {
  link = link.substr(0, link.find('#'));
  if (contains(link, "://")) return std::string(link);
  const std::size_t host = page.find("//");
  if (link.starts_with("//")) return std::string(page.substr(0, host)).append(link);
  const std::size_t root = std::min(page.find('/', host + 2), page.size());
  std::size_t folder = link.starts_with('/') ? root : std::max(root, page.rfind('/'));
  for (; link.starts_with("../"); link.remove_prefix(3)) {
    if (folder > root) folder = page.rfind('/', folder - 1);
  }
  return std::string(page.substr(0, folder)).append(link.starts_with('/') ? "" : "/").append(link);
}

std::string with_login_of(const std::string& model, const std::string& url) {
  const auto from = Url::parse(model);
  const auto to = Url::parse(url);
  if (!from || !to || from->user.empty() || from->scheme != to->scheme ||
      from->authority() != to->authority())
    return url;
  return follow_link(model, to->path);
}

std::string escape_url(std::string_view url) {
  std::string escaped;
  for (const char c : url) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte > ' ' && byte < 0x7F && !contains("\"'\\$,<>^`{|}", {&c, 1});
    escaped += is_plain ? std::string(1, c) : '%' + hex(byte, 2);
  }
  return escaped;
}

std::string unescape_url(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size();
    const auto byte = is_escape ? parse_number(text.substr(i + 1, 2), 16) : std::nullopt;
    plain += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return plain;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

}  // namespace gpuready
