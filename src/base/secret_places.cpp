#include "base/secret_places.hpp"

#include "base/words.hpp"

namespace gpuready::secret_places {
namespace {

constexpr auto npos = std::string_view::npos;
/// Some tokens, such as AWS CodeArtifact's, have over a thousand characters.
constexpr std::size_t longest_login = 2048;

/// "${TOKEN}", "$TOKEN" or "%TOKEN%", which a program fills in later.
bool is_placeholder(std::string_view text) {
  const auto is_name = [](std::string_view name, bool in_any_case) {
    return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, [&](char c) {
      return c == '_' || (is_alphanumeric(c) && (in_any_case || c < 'a'));
    });
  };
  if (text.starts_with("${") && text.ends_with('}'))
    return is_name(text.substr(2, text.size() - 3), true);
  if (text.size() > 2 && text.starts_with('%') && text.ends_with('%'))
    return is_name(text.substr(1, text.size() - 2), false);
  return text.starts_with('$') && is_name(text.substr(1), false);
}

bool is_all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view host_at(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, [](char c) {
            return is_alphanumeric(c) || c == '.' || c == '-';
          })};
}

bool has_port(std::string_view address) {
  const std::string_view rest = address.substr(host_at(address).size());
  return rest.starts_with(':') && is_all_digits(host_at(rest.substr(1)));
}

bool starts_with_host(std::string_view text) {
  const std::string_view host = host_at(text);
  return contains(host, ".") || host == "localhost" || text.starts_with('[') || has_port(text);
}

/// The characters before `end` back to a space, read across wrapped lines, and where each stands.
struct WordBefore {
  std::string letters;
  std::vector<std::size_t> places;

  WordBefore(std::string_view text, std::size_t floor, std::size_t end) {
    floor = std::max(floor, end - std::min(end, longest_login));
    for (std::size_t at = end; at > floor;) {
      if (static_cast<unsigned char>(text[--at]) > ' ') {
        letters += text[at];
        places.push_back(at);
        continue;
      }
      const std::size_t line = text.substr(floor, at + 1 - floor).rfind('\n');
      if (line == npos || floor + line + wrap_at(text, floor + line) <= at) break;
      at = floor + line - (line > 0 && text[floor + line - 1] == '\r' ? 1 : 0);
    }
    std::ranges::reverse(letters);
    std::ranges::reverse(places);
  }
};

/// Whether what stands between "://" and an @ is a login. It may be a path, as in host/repo@tag.
bool is_login(std::string_view between, std::string_view after) {
  if (between.find_first_of("/\"") == npos) return !between.empty();
  const std::size_t colon = between.find(':');
  if (colon > between.find_first_of("/\"") || between.starts_with('[')) return false;
  if (!has_port(between)) return true;
  // A password may start with digits, and then looks like a port.
  const std::string_view name = between.substr(0, colon);
  return !starts_with_host(name) && !between.ends_with(".git") && !contains(between, "\"") &&
         starts_with_host(after) && after.substr(host_at(after).size()).find_first_of(":/") == 0;
}

/// Where the login starts in `word`, which an @ and `after` follow.
std::size_t start_of_login(std::string_view word, std::string_view after) {
  // The second is how JSON may spell the first.
  for (const std::string_view mark : words("://", ":\\/\\/")) {
    const std::size_t found = word.rfind(mark);
    if (found == npos) continue;
    const std::string_view login = word.substr(found + mark.size());
    const bool is_account =
        login == "git" || (word.substr(0, found).ends_with("ssh") && !contains(login, ":"));
    return !is_account && is_login(login, after) ? found + mark.size() : npos;
  }
  // Without a scheme, only "name:password@host:port" is sure to be one.
  const std::size_t first_colon = word.find(':');
  const std::size_t start = word.substr(0, first_colon).find_last_of("=\"'(") + 1;
  const std::string_view rest =
      after.substr(after.substr(0, after.find_first_of(" \t\r\n")).rfind('@') + 1);
  const bool has_both = first_colon != npos && first_colon > start && first_colon + 1 < word.size();
  return has_both && has_port(rest) && !contains(word.substr(start, first_colon - start), "/")
             ? start
             : npos;
}

/// A name or a password may hold an @ too.
std::size_t last_at_of_login(std::string_view text, std::size_t at) {
  const std::string_view near = text.substr(0, at + longest_login);
  const std::size_t end = near.find_first_of(" \t\r\n\"", at);
  for (std::size_t next = near.find('@', at + 1); next < end; next = near.find('@', at + 1)) {
    const std::string_view between = text.substr(at + 1, next - at - 1);
    const std::string_view after = near.substr(next + 1);
    const bool leads_to_host =
        starts_with_host(after) || after.substr(host_at(after).size()).starts_with('/');
    if (contains(between, "://") ||
        (contains(between, "/") && (starts_with_host(between) || !leads_to_host)))
      break;
    at = next;
  }
  return at;
}

bool names_a_secret(std::string_view parameter) {
  const std::string name = lower(parameter);
  const auto in_name = [&](std::string_view word) { return contains(name, word); };
  return has(words("sig", "pass", "pw", "sas"), name) || name.ends_with("key") ||
         name.ends_with("auth") ||
         std::ranges::any_of(words("token", "secret", "passw", "pwd", "jwt", "signature",
                                   "credential", "authoriz", "session"),
                             in_name);
}

bool is_token_character(char c) { return is_alphanumeric(c) || contains("-_.~%+=", {&c, 1}); }

/// Letters of both cases and digits, as people's own names for things seldom have.
bool looks_random(std::string_view word) {
  const auto has_one_in = [&](char first, char last) {
    return std::ranges::any_of(word, [&](char c) { return c >= first && c <= last; });
  };
  return has_one_in('0', '9') && has_one_in('a', 'z') && has_one_in('A', 'Z');
}

/// Whether the line that ends at `at` was cut in the middle of a word, of which `next` is the rest.
bool is_cut_at(std::string_view text, std::size_t at, std::string_view next) {
  constexpr std::array<std::size_t, 6> usual_widths = {79, 80, 100, 119, 120, 132};
  const std::string_view before = text.substr(0, at).substr(at - std::min(at, longest_login));
  const auto lines = split(before, '\n');
  const std::size_t width = lines.back().size();
  const bool is_full =
      has(usual_widths, width) ||
      (lines.size() > 1 && split(lines[lines.size() - 2], '\r').front().size() == width);
  return !next.empty() && (is_full || looks_random(next) ||
                           (next.size() >= 8 && parse_number(next.substr(0, 8), 16)));
}

/// The end of the value that starts at `begin`, which one of `stops` or a space ends.
std::size_t end_of_value(std::string_view text, std::size_t begin, std::string_view stops) {
  const auto end_of_word = [&](std::size_t at) {
    while (at < text.size() && static_cast<unsigned char>(text[at]) > ' ' &&
           stops.find(text[at]) == npos)
      ++at;
    return at;
  };
  std::size_t end = end_of_word(begin);
  while (const std::size_t wrap = wrap_at(text, end)) {
    const std::string_view next = text.substr(end + wrap, end_of_word(end + wrap) - end - wrap);
    if (!std::ranges::all_of(next, is_token_character) || !is_cut_at(text, end, next)) break;
    end += wrap + next.size();
  }
  return end;
}

/// It asks for no scheme, as pip's warnings quote the path and query alone.
void add_query_tokens(std::string_view text, std::vector<Span>& spans) {
  constexpr std::string_view stops = "&#\\\"')`";
  for (std::size_t at = text.find('?'); at != npos; at = text.find('?', at + 1)) {
    for (bool more = true; more; more = at < text.size() && text[at] == '&') {
      std::size_t end = end_of_value(text, at + 1, "=?&#\\\"')`");
      if (end < text.size() && text[end] == '=') {
        std::string name(text.substr(at + 1, end - at - 1));
        std::erase_if(name, [](char c) { return c <= ' '; });
        const std::size_t value = end + 1;
        end = end_of_value(text, value, stops);
        if (names_a_secret(name) && end > value && !is_placeholder(text.substr(value, end - value)))
          spans.push_back({value, end});
      }
      at = end;
    }
    --at;
  }
}

bool is_path_token(std::string_view part, std::string_view before, std::string_view path_after) {
  constexpr std::size_t shortest = 12;
  if (part.empty() || is_placeholder(part)) return false;
  if (has(words("t", "token", "tokens", "apikey"), before)) return true;
  const auto starts = [&](std::string_view start) { return part.starts_with(start); };
  if (part.size() < shortest) return false;
  if (std::ranges::any_of(words("ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "pypi-Ag", "eyJ"),
                          starts))
    return true;
  // A hash or an id elsewhere in a path is no secret, but one on the way to an index is.
  const auto follows = [&](std::string_view word) { return contains(path_after, word); };
  const bool is_hex = part.size() >= 32 && part.find_first_not_of("0123456789abcdef-") == npos;
  return (looks_random(part) || is_hex) && !contains(part, ".") &&
         std::ranges::any_of(words("/simple", "/+simple", "/pypi", "/python/", "/conda"), follows);
}

void add_path_tokens(std::string_view text, std::vector<Span>& spans) {
  for (std::size_t at = text.find("://"); at != npos; at = text.find("://", at)) {
    const bool is_file = text.substr(0, at).ends_with("file");
    const std::size_t end = end_of_value(text, at + 3, "?\\\"'`");
    std::string_view before;
    at = is_file ? end : text.find('/', at + 3);
    while (at < end) {
      const std::size_t next = std::min(end, text.find('/', at + 1));
      const std::string_view part = text.substr(at + 1, next - at - 1);
      if (is_path_token(part, before, text.substr(next, std::min(end - next, longest_login))))
        spans.push_back({at + 1, next});
      before = part;
      at = next;
    }
    at = end;
  }
}

}  // namespace

std::size_t wrap_at(std::string_view text, std::size_t at) {
  constexpr std::size_t widest_margin = 24;
  std::string_view rest = text.substr(at, widest_margin);
  if (!rest.starts_with('\n') && !rest.starts_with("\r\n")) return 0;
  rest.remove_prefix(rest.find('\n') + 1);
  // A margin is spaces, and the marks of a quotation or a frame.
  while (!rest.empty() && (contains(" \t>|#", rest.substr(0, 1)) || rest.starts_with("│")))
    rest.remove_prefix(rest.starts_with("│") ? 3 : 1);
  return static_cast<std::size_t>(rest.data() - text.data()) - at;
}

std::vector<Span> logins(std::string_view text) {
  std::vector<Span> spans;
  std::size_t floor = 0;
  for (std::size_t at = text.find('@'); at != npos; at = text.find('@', floor)) {
    const WordBefore word(text, floor, at);
    const std::size_t start = start_of_login(word.letters, text.substr(at + 1, longest_login));
    if (start < word.letters.size()) {
      at = last_at_of_login(text, at);
      const std::string_view login = text.substr(word.places[start], at - word.places[start]);
      if (!is_placeholder(login.substr(login.find(':') + 1)))
        spans.push_back({word.places[start], at});
    }
    floor = at + 1;
  }
  return spans;
}

std::vector<Span> tokens(std::string_view text) {
  std::vector<Span> spans;
  add_query_tokens(text, spans);
  add_path_tokens(text, spans);
  return spans;
}

}  // namespace gpuready::secret_places
