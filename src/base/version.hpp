#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace gpuready {

/// One to four dotted numbers. Missing parts compare as zero; leading zeros ("450.80.02") are kept
/// for display.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> parts);

  static std::optional<Version> parse(std::string_view text);
  /// Ignores what follows the numbers: 2.22.0 of "2.22.0rc1" or "2.22.0.post1".
  static std::optional<Version> parse_start(std::string_view text);

  std::size_t size() const { return size_; }
  int operator[](std::size_t index) const { return parts_.at(index); }
  /// The first `count` parts: 2.10 of 2.10.1.
  Version first(std::size_t count) const;
  /// Whether `prefix` names this version or a series that holds it.
  bool starts_with(const Version& prefix) const;
  std::string str() const;

  bool operator==(const Version& other) const { return parts_ == other.parts_; }
  std::strong_ordering operator<=>(const Version& other) const { return parts_ <=> other.parts_; }

 private:
  std::array<int, 4> parts_{};
  std::array<std::uint8_t, 4> digits_{};
  std::size_t size_ = 0;
};

/// "2.5-2.10" holds 2.5.0 to 2.10.x; "2.4" one series; "2.20-" has no upper end.
struct VersionRange {
  Version lowest;
  std::optional<Version> highest;

  static std::optional<VersionRange> parse(std::string_view text);
  bool contains(const Version& version) const;
};

}  // namespace gpuready
