#include "explain/scanner.hpp"

#include "base/encoding.hpp"
#include "base/secrets.hpp"
#include "explain/plain_text.hpp"

namespace gpuready::explain {
namespace {

/// Bytes that a match may look at on either side of its start.
constexpr std::size_t context_size = 2048;
/// The context is folded again with each stretch, so a stretch is many times as long.
constexpr std::size_t shortest_stretch = 24 * context_size;
constexpr std::size_t line_reach = 300;
constexpr std::size_t next_reach = 120;
constexpr std::size_t most_hits = 48;

bool contains_any(std::string_view letters, const Strings& pieces) {
  return std::ranges::any_of(pieces, [&](const std::string& p) { return contains(letters, p); });
}

/// A notebook's traceback shows the numbered lines around the one that failed. The messages in
/// their strings and comments were never printed.
bool is_quoted_source(std::string_view text, std::size_t place) {
  std::string_view front = text.substr(0, place).substr(place - std::min<std::size_t>(place, 100));
  const std::size_t line_feed = front.rfind('\n');
  if (line_feed == std::string_view::npos) return false;
  front.remove_prefix(line_feed + 1);
  if (const std::size_t bar = front.find("| "); bar < 40) front.remove_prefix(bar + 1);
  const std::size_t number = front.find_first_not_of(" >│");
  const std::size_t code = front.find_first_not_of("0123456789", number);
  if (code == std::string_view::npos || code == number || front[code] != ' ') return false;
  if (trim(front.substr(code)).starts_with("File ")) return false;
  char open_quote = 0;
  std::string source(front.substr(code));
  for (const auto& [curly, plain] : {std::pair("“", "\""), {"”", "\""}, {"‘", "'"}, {"’", "'"}})
    source = replace_all(source, curly, plain);
  for (const char c : source) {
    if (open_quote == 0 && c == '#') return true;
    if (open_quote == 0 ? c == '"' || c == '\'' : c == open_quote)
      open_quote = open_quote == 0 ? c : '\0';
  }
  return open_quote != 0;
}

/// The lines from `begin` to `end`. Of a long one, the part around them, cut between words.
Strings quote_lines(const Folded& log, std::size_t begin, std::size_t end) {
  const std::string_view text = log.text();
  std::size_t from = log.line_begin(begin, line_reach);
  std::size_t to = log.line_end(end, 2 * line_reach);
  if (from > 0 && text[from - 1] != '\n') from = std::min(begin, text.find(' ', from));
  if (to < text.size() && text[to] != '\n') to = std::max(end, text.rfind(' ', to) + 1);
  // A secret may have been wrapped from the line before, or on to the next.
  const std::size_t before = std::min(from, context_size);
  std::string around(text.substr(from - before, before + to - from + line_reach));
  star_secrets(around);
  Strings lines;
  for (const std::string_view line :
       split(std::string_view(around).substr(before, to - from), '\n')) {
    if (!trim(line).empty()) lines.push_back(hide_secrets(printable(trim(line))));
  }
  return lines;
}

}  // namespace

bool Scanner::fits_context(const Signature& signature, std::size_t begin, std::size_t end) const {
  if (contains_any(folded_.letters().substr(end, next_reach), signature.unless_next)) return false;
  if (signature.line_has.empty() && signature.line_lacks.empty()) return true;
  const std::size_t from =
      folded_.letter_at(folded_.line_begin(folded_.begin_of(begin), line_reach));
  const std::size_t to = folded_.letter_at(folded_.line_end(folded_.end_before(end), line_reach));
  const std::string_view line = folded_.letters().substr(from, to - from);
  return (signature.line_has.empty() || contains_any(line, signature.line_has)) &&
         !contains_any(line, signature.line_lacks);
}

void Scanner::try_phrase(const PhraseIndex::Entry& entry, std::size_t letter) {
  const Signature& signature = signatures_[entry.signature];
  auto match = entry.phrase->match(folded_, letter);
  if (!match) return;
  std::vector<Hit>& hits = hits_[entry.signature];
  Hit* same = find_first(hits, [&](const Hit& hit) { return hit.captures == match->captures; });
  if (same == nullptr && !signature.accepts(match->captures)) return;
  if (!fits_context(signature, letter, match->end)) return;
  const std::size_t begin = folded_.begin_of(letter);
  const std::uint64_t offset = window_offset_ + begin;
  if (same != nullptr) {
    same->last = offset;
    ++same->count;
  } else if (!is_quoted_source(folded_.text(), begin)) {
    // The first hits and the latest are kept: the cause of a long log's end is at its end.
    if (hits.size() == most_hits) hits.erase(hits.begin() + most_hits / 2);
    hits.push_back({std::move(match->captures),
                    quote_lines(folded_, begin, folded_.end_before(match->end)), offset, offset});
  }
}

void Scanner::scan(std::string utf8, bool is_last) {
  append_plain_text(window_, std::move(utf8));
  saw_text_ = saw_text_ || !trim(window_).empty();
  if (!is_last && window_.size() < scanned_ + shortest_stretch) return;
  const std::size_t until = is_last ? window_.size() : window_.size() - context_size;
  // So that no capture can hold a part of one.
  star_logins(window_);
  folded_.assign(window_);
  index_.search(
      folded_, folded_.letter_at(scanned_), folded_.letter_at(until),
      [&](const PhraseIndex::Entry& entry, std::size_t letter) { try_phrase(entry, letter); });
  const std::size_t dropped = until - std::min(until, context_size);
  window_.erase(0, dropped);
  window_offset_ += dropped;
  scanned_ = until - dropped;
}

}  // namespace gpuready::explain
