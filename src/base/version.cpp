#include "base/version.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuready {

Version::Version(std::initializer_list<int> parts) {
  for (const int part : parts) parts_.at(size_++) = part;
}

std::optional<Version> Version::parse(std::string_view text) {
  constexpr std::size_t most_digits = 9;
  Version version;
  for (const std::string_view part : split(text, '.')) {
    const auto number = part.size() <= most_digits ? parse_number(part) : std::nullopt;
    if (!number || version.size_ == version.parts_.size()) return std::nullopt;
    version.digits_.at(version.size_) = static_cast<std::uint8_t>(part.size());
    version.parts_.at(version.size_++) = static_cast<int>(*number);
  }
  return version;
}

std::optional<Version> Version::parse_start(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  if (text.ends_with('.')) text.remove_suffix(1);
  return parse(text);
}

Version Version::first(std::size_t count) const {
  Version result = *this;
  result.size_ = std::min(count, size_);
  for (std::size_t i = result.size_; i < parts_.size(); ++i) result.parts_.at(i) = 0;
  return result;
}

bool Version::starts_with(const Version& prefix) const { return first(prefix.size_) == prefix; }

std::string Version::str() const {
  std::string text;
  for (std::size_t i = 0; i < size_; ++i) {
    const std::string number = std::to_string(parts_.at(i));
    if (i > 0) text += '.';
    if (number.size() < digits_.at(i)) text.append(digits_.at(i) - number.size(), '0');
    text += number;
  }
  return text;
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  const auto ends = split(text, '-');
  const auto lowest = Version::parse(ends.front());
  const auto highest = Version::parse(ends.back());
  if (ends.size() > 2 || !lowest || (!highest && !ends.back().empty())) return std::nullopt;
  return VersionRange{*lowest, highest};
}

bool VersionRange::contains(const Version& version) const {
  return version >= lowest && (!highest || version.first(highest->size()) <= *highest);
}

}  // namespace gpuready
