#include "base/secrets.hpp"

#include <mutex>
#include <set>

#include "base/secret_places.hpp"
#include "base/url.hpp"
#include "base/words.hpp"

namespace gpuready {
namespace {

using secret_places::Span;

/// The secrets that this process has seen.
class KnownSecrets {
 public:
  void add(std::string_view value) {
    constexpr std::size_t most = 256;
    // A password such as "python" or "123456" is hidden only in its address. Elsewhere the stars
    // would spoil the text, and give the password away by their place.
    const bool is_plain =
        value.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos ||
        value.find_first_not_of("0123456789.*") == std::string_view::npos;
    if (value.size() < (is_plain ? 12 : 6)) return;
    const std::lock_guard lock(mutex_);
    if (values_.size() < most) values_.emplace(value);
  }

  void find_in(std::string_view text, std::vector<Span>& spans) {
    const std::lock_guard lock(mutex_);
    for (const std::string& value : values_) {
      for (auto at = text.find(value.front()); at != std::string_view::npos;
           at = text.find(value.front(), at + 1)) {
        std::size_t end = at;
        const bool is_here = std::ranges::all_of(value, [&](char c) {
          end += secret_places::wrap_at(text, end);
          return end < text.size() && text[end++] == c;
        });
        if (is_here) spans.push_back({at, end});
      }
    }
  }

 private:
  std::mutex mutex_;
  std::set<std::string> values_;
};

KnownSecrets& known_secrets() {
  static KnownSecrets known;
  return known;
}

/// In order, with those that overlap joined.
std::vector<Span> secrets_in(std::string_view text) {
  std::vector<Span> found = secret_places::logins(text);
  append(found, secret_places::tokens(text));
  known_secrets().find_in(text, found);
  std::ranges::sort(found, {}, &Span::begin);
  std::vector<Span> joined;
  for (const Span& span : found) {
    if (joined.empty() || span.begin > joined.back().end) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

void write_stars(std::string& text, const std::vector<Span>& spans) {
  for (const Span& span : spans) {
    for (std::size_t at = span.begin; at < span.end; ++at) {
      at += secret_places::wrap_at(text, at);
      if (at < span.end) text[at] = '*';
    }
  }
}

/// In each spelling that a program may print.
void remember_value(std::string_view value) {
  const std::string plain = unescape_url(value);
  std::string escaped;
  for (const char c : plain)
    escaped += is_alphanumeric(c) || contains("-._~", {&c, 1})
                   ? std::string(1, c)
                   : '%' + hex(static_cast<unsigned char>(c), 2);
  for (const std::string& spelling : {std::string(value), plain, escaped})
    known_secrets().add(spelling);
}

void remember_login(std::string_view login) {
  const std::size_t colon = login.find(':');
  const std::string_view password = login.substr(colon + 1);
  // A token may stand in the name's place, alone or before a password that means nothing.
  constexpr std::size_t shortest_token = 20;
  if (std::min(colon, login.size()) >= shortest_token) remember_value(login.substr(0, colon));
  if (colon == std::string_view::npos) return;
  remember_value(password);
  known_secrets().add(base64(unescape_url(login)));
}

}  // namespace

std::string hide_secrets(std::string_view text) {
  std::string hidden;
  std::size_t done = 0;
  for (const Span& span : secrets_in(text)) {
    hidden.append(text.substr(done, span.begin - done)).append("***");
    done = span.end;
  }
  return hidden.append(text.substr(done));
}

void star_secrets(std::string& text) { write_stars(text, secrets_in(text)); }

void star_logins(std::string& text) { write_stars(text, secret_places::logins(text)); }

void remember_secrets_in(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    for (const Span& span : secret_places::logins(line))
      remember_login(line.substr(span.begin, span.end - span.begin));
    for (const Span& span : secret_places::tokens(line))
      remember_value(line.substr(span.begin, span.end - span.begin));
  }
}

void remember_secrets_of(std::string_view name, std::string_view value) {
  const std::string lowered = lower(name);
  const auto ends = [&](std::string_view end) { return lowered.ends_with(end); };
  if (std::ranges::any_of(words("token", "password", "passwd", "secret", "api_key", "access_key"),
                          ends))
    remember_value(value);
  remember_secrets_in(value);

  // Where the whole value is one address, its password may hold spaces, and a proxy needs no port.
  const std::size_t scheme = value.find("://");
  const std::size_t start = scheme == std::string_view::npos ? 0 : scheme + 3;
  const std::size_t at = value.rfind('@');
  if (at == std::string_view::npos || at < start || (start == 0 && !ends("proxy"))) return;
  const std::string_view login = value.substr(start, at - start);
  const bool needs_help = start == 0 || contains(login, " ");
  if (needs_help && login.find(':') < login.find_first_of("/ ") && !contains(login, "://"))
    remember_login(login);
}

}  // namespace gpuready
