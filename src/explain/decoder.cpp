#include "explain/decoder.hpp"

#include <array>
#include <limits>
#include <utility>

#include "base/encoding.hpp"
#include "explain/byte_masks.hpp"
#include "explain/signatures.hpp"

namespace gpuready::explain {
namespace {

constexpr std::size_t block_size = 32768;

bool starts_with_any(std::string_view bytes, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view m) { return bytes.starts_with(m); });
}

Result<> refuse_known_formats(std::string_view head) {
  const bool is_bitmap = head.starts_with("BM") && head.size() > 9 && head[8] == 0 && head[9] == 0;
  const std::string_view brand = head.substr(std::min<std::size_t>(4, head.size()), 8);
  if (starts_with_any(head, {"\x89PNG", "\xFF\xD8\xFF", "GIF87a", "GIF89a"}) || is_bitmap ||
      brand.starts_with("ftyp") || (head.starts_with("RIFF") && brand.ends_with("WEBP"))) {
    return bad_input(say("This is an image, such as a screenshot, and only text can be read."),
                     say("Copy the text of the error and paste it, or save it to a text file."));
  }
  if (starts_with_any(head, {"\x1F\x8B", "PK\x03\x04", "\xFD\x37zXZ", "7z\xBC\xAF", "Rar!\x1A",
                             "\x28\xB5\x2F\xFD", "BZh91AY", "%PDF-"})) {
    return bad_input(say("This is an archive or a document, and only text can be read."),
                     say("Unpack it, or copy the log out of it into a text file."));
  }
  return {};
}

/// Logs hold a few control characters, and zeros where a writer died or UTF-16 was appended.
bool looks_binary(std::string_view head) {
  std::size_t zeros = 0;
  std::size_t controls = 0;
  for (const char c : head) {
    if (c == 0) ++zeros;
    if (c > 0 && c < ' ' && c != '\x1B' && (c < '\a' || c > '\r')) ++controls;
  }
  return controls > 2 + (head.size() - zeros) / 25 || zeros > head.size() * 9 / 10;
}

/// Writes the run of ASCII at the start of some UTF-16 to `to`, and returns its length.
std::size_t copy_ascii_units(std::string_view units, bool big_endian, char* to) {
  const unsigned shift = big_endian ? 8 : 0;
  const std::uint64_t beyond_ascii = ~(std::uint64_t{0x007F007F007F007F} << shift);
  std::size_t count = 0;
  for (; 2 * count + 8 <= units.size(); count += 4) {
    std::uint64_t four = eight_bytes(units.data() + 2 * count);
    if ((four & beyond_ascii) != 0) break;
    four >>= shift;
    four = (four | four >> 8U) & 0x0000FFFF0000FFFFU;
    four |= four >> 16U;
    std::memcpy(to + count, &four, 4);
  }
  return count;
}

/// Whether a line of UTF-16, as PowerShell appends it, starts here.
bool starts_wide_line(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::size_t end = bytes.find('\n');
  const auto is_ascii_unit = [&](std::size_t at) { return bytes[at] != 0 && bytes[at + 1] == 0; };
  return bytes.starts_with("\xFF\xFE") ||
         (end != std::string_view::npos && end >= 2 && end % 2 == 0 &&
          bytes.substr(end - 2, 4) == "\r\0\n\0"sv) ||
         (bytes.size() >= 8 && is_ascii_unit(0) && is_ascii_unit(2) && is_ascii_unit(4) &&
          is_ascii_unit(6));
}

/// How far `starts_narrow_line` looks. Of so many bytes of UTF-16, one is nearly always zero.
constexpr std::size_t narrow_reach = 512;

/// Whether a line of single bytes starts here, in a log that has been UTF-16 so far.
bool starts_narrow_line(std::string_view bytes) {
  bytes = bytes.substr(0, narrow_reach);
  const std::string_view before_zero = bytes.substr(0, bytes.find('\0'));
  const bool has_no_zero = before_zero.size() == bytes.size();
  return contains(before_zero, "\r\n") ||
         (has_no_zero &&
          (bytes.ends_with('\n') || std::ranges::count(bytes, ' ') * 20 > std::ssize(bytes)));
}

/// Where to end a block: after a line or, in an endless one, between words or characters.
std::size_t block_end(std::string_view text) {
  const std::size_t earliest = text.size() - std::min<std::size_t>(text.size(), 4096);
  for (const char separator : {'\n', ' '}) {
    const std::size_t found = text.substr(earliest).rfind(separator);
    if (found != std::string_view::npos) return earliest + found + 1;
  }
  std::size_t end = text.size();
  while (end > earliest && (static_cast<unsigned char>(text[--end]) & 0xC0U) == 0x80) continue;
  return end;
}

/// A quick `is_utf8`: continuation bytes stand just where a leading byte has announced them.
bool has_utf8_shape(std::string_view block) {
  constexpr std::size_t behind = 3;
  const auto is_misplaced = [](const std::uint8_t* at) {
    return in_range(*at, 0x80, 0x40) ^
           (in_range(at[-1], 0xC0, 0x40) | in_range(at[-2], 0xE0, 0x20) |
            in_range(at[-3], 0xF0, 0x10));
  };
  const auto is_beyond_ascii = [](const std::uint8_t* at) { return *at & 0x80; };
  for (std::size_t at = 0; at < block.size() + behind; at += chunk_size) {
    if (at > 0 && at + chunk_size <= block.size()) {
      const char* const chunk = block.data() + at;
      const bool is_ascii =
          (eight_bytes(chunk - 8) & 0x8080808080808080U) == 0 && !any_in(chunk, is_beyond_ascii);
      if (!is_ascii && any_in(chunk, is_misplaced)) return false;
      continue;
    }
    // At either end, the block is read as if zeros lay round it.
    std::array<char, behind + chunk_size> edge{};
    const std::size_t before = std::min(at, behind);
    block.copy(&edge[behind - before], before + chunk_size, at - before);
    if (any_in(&edge[behind], is_misplaced)) return false;
  }
  return true;
}

/// Letters with accents stand alone; the bytes of Chinese, Japanese and Korean come in runs.
bool looks_western(std::string_view bytes) {
  std::size_t high = 0;
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (static_cast<unsigned char>(bytes[i]) < 0x80) continue;
    ++high;
    if (i > 0 && static_cast<unsigned char>(bytes[i - 1]) >= 0x80) ++pairs;
  }
  return pairs * 4 < high;
}

/// The page under which most of the text reads like the messages that the signatures know.
int likeliest_page(std::string_view bytes, CodePages code_pages) {
  constexpr int western = 1252;
  int best = western;
  long best_score = std::numeric_limits<long>::min();
  for (const int page : {936, 950, 932, 949, 1251, 866, western, 850}) {
    const auto text = code_pages(bytes, page);
    if (!text) continue;
    const std::u32string points = code_points(*text);
    long score = page == western && looks_western(bytes) ? 1 : 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
      if (points[i] == 0xFFFD) --score;
      if (signatures().knows_pair(points[i - 1], points[i])) score += 4;
    }
    if (score > best_score) {
      best = page;
      best_score = score;
    }
  }
  return best;
}

}  // namespace

Result<> Decoder::recognise(bool is_last) {
  using namespace std::string_view_literals;
  recognised_ = true;
  const std::string_view head = std::string_view(bytes_).substr(0, block_size);
  TRY(refuse_known_formats(head));
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < head.size(); ++i) zeros.at(i % 2) += head[i] == 0 ? 1U : 0U;
  const bool begins_wide = contains(head.substr(0, 16), "\0"sv);
  if (starts_with_any(head, {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv})) {
    unit_ = 4;
    big_endian_ = head[0] == 0;
  } else if (starts_with_any(head, {"\xFF\xFE", "\xFE\xFF"})) {
    unit_ = 2;
    big_endian_ = head[0] == '\xFE';
  } else if (begins_wide && std::max(zeros[0], zeros[1]) > head.size() / 4 &&
             std::min(zeros[0], zeros[1]) <= head.size() / 50) {
    unit_ = 2;
    big_endian_ = zeros[0] > zeros[1];
  }
  std::string text = from_units(is_last);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  if (looks_binary(std::string_view(text).substr(0, block_size))) {
    return bad_input(say("This is a binary file, not a log."),
                     say("Give the text that the program printed."));
  }
  if (Notebook::starts_one(text)) notebook_.emplace();
  unfinished_ = notebook_ ? notebook_->outputs_in(text) : std::move(text);
  return {};
}

std::string Decoder::from_units(bool is_last) {
  std::string text;
  for (std::size_t unit = 0; unit != unit_;) {
    unit = unit_;
    text += unit > 1 ? from_wide_units(is_last) : from_narrow_lines();
  }
  return text;
}

std::string Decoder::from_narrow_lines() {
  const std::string_view bytes = bytes_;
  for (std::size_t zero = bytes.find('\0'); zero != std::string_view::npos;
       zero = bytes.find('\0', bytes.find('\n', zero))) {
    std::size_t start = bytes.rfind('\n', zero) + 1;
    // The second half of a line feed, if a wide line has been passed over.
    if (start == zero) ++start;
    if (!starts_wide_line(bytes.substr(start))) continue;
    std::string text = bytes_.substr(0, start);
    bytes_.erase(0, start + (bytes.substr(start).starts_with("\xFF\xFE") ? 2 : 0));
    unit_ = 2;
    big_endian_ = at_line_start_ = false;
    return text;
  }
  return std::exchange(bytes_, {});
}

std::string Decoder::from_wide_units(bool is_last) {
  const auto unit_at = [&](std::size_t at) {
    char32_t unit = 0;
    for (std::size_t i = 0; i < unit_; ++i) {
      const char byte = bytes_[at + (big_endian_ ? i : unit_ - 1 - i)];
      unit = unit << 8U | static_cast<unsigned char>(byte);
    }
    return unit;
  };
  std::string text(2 * bytes_.size(), '\0');
  std::size_t size = 0;
  std::size_t at = 0;
  for (; at + unit_ <= bytes_.size(); at += unit_) {
    if (unit_ == 2) {
      // The last unit is kept back for the code below.
      const auto units = std::string_view(bytes_).substr(at, bytes_.size() - at - unit_);
      const std::size_t count = copy_ascii_units(units, big_endian_, &text[size]);
      size += count;
      at += count * unit_;
    }
    char32_t point = unit_at(at);
    if (unit_ == 2 && point > 0xFF && (size > 0 ? text[size - 1] == '\n' : at_line_start_)) {
      if (!is_last && bytes_.size() - at < narrow_reach) break;
      if (starts_narrow_line(std::string_view(bytes_).substr(at))) {
        unit_ = 1;
        break;
      }
    }
    if (point >> 10U == 0x36) {
      if (at + 2 * unit_ > bytes_.size()) break;
      if (const char32_t low = unit_at(at + unit_); low >> 10U == 0x37) {
        point = 0x10000 + ((point & 0x3FFU) << 10U | (low & 0x3FFU));
        at += unit_;
      }
    }
    size += write_utf8(&text[size], point);
  }
  if (size > 0) at_line_start_ = text[size - 1] == '\n';
  text.resize(size);
  bytes_.erase(0, at);
  return text;
}

// One log can mix Python's UTF-8 with Windows' own messages, so each line is judged by itself.
std::string Decoder::from_code_page(std::string_view block) {
  const auto lines = split(block, '\n');
  std::string foreign;
  for (const std::string_view line : lines) {
    if (!is_utf8(line)) foreign.append(line).push_back('\n');
  }
  std::optional<std::string> decoded;
  if (code_pages_ != nullptr) {
    if (guesses_left_ > 0) {
      --guesses_left_;
      page_ = likeliest_page(foreign, code_pages_);
    }
    decoded = code_pages_(foreign, page_);
  }
  if (!decoded) decoded = to_utf8(code_points(foreign));
  const auto translations = split(*decoded, '\n');
  std::string text;
  std::size_t next = 0;
  for (const std::string_view line : lines) {
    text += is_utf8(line) ? line : next < translations.size() ? translations[next++] : "";
    text += '\n';
  }
  text.pop_back();
  return text;
}

Result<std::string> Decoder::decode(std::string_view bytes, bool is_last) {
  if (!recognised_) {
    bytes_ += bytes;
    if (bytes_.size() < block_size && !is_last) return std::string();
    TRY(recognise(is_last));
  } else {
    std::string narrowed;
    if (unit_ > 1 || bytes.find('\0') != std::string_view::npos) {
      bytes_ += bytes;
      bytes = narrowed = from_units(is_last);
    }
    if (notebook_) bytes = narrowed = notebook_->outputs_in(bytes);
    unfinished_ += bytes;
  }
  if (unfinished_.size() < block_size && !is_last) return std::string();
  const std::size_t end = is_last ? unfinished_.size() : block_end(unfinished_);
  std::string block = std::exchange(unfinished_, unfinished_.substr(end));
  block.resize(end);
  if (has_utf8_shape(block)) return block;
  return from_code_page(block);
}

}  // namespace gpuready::explain
