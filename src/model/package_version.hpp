#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "base/text.hpp"

/// Python's versions and the specifiers that limit them: PEP 440.
namespace gpuready {

/// Such as 2.15.0.post1, 2.0.0rc1 or 1.13.1+cu117.
struct PackageVersion {
  using Number = std::uint64_t;

  Number epoch = 0;
  std::vector<Number> release;
  /// The letter is a, b or r.
  std::optional<std::pair<char, Number>> pre = {};
  std::optional<Number> post = {};
  std::optional<Number> dev = {};
  /// The parts after the "+", in lower case.
  Strings local = {};

  static std::optional<PackageVersion> parse(std::string_view text);

  std::weak_ordering operator<=>(const PackageVersion& other) const;
  bool operator==(const PackageVersion& other) const { return std::is_eq(*this <=> other); }
};

/// One comparison, such as ">=1.20" or "==2.10.*".
struct Specifier {
  std::string comparison;
  /// The version as it was written.
  std::string text;
  /// No value only after "===", which compares any text.
  std::optional<PackageVersion> version;

  static std::optional<Specifier> parse(std::string_view written);

  /// Pre-releases count like any other version.
  bool allows(std::string_view candidate) const;
};

/// Comparisons that must all hold: ">=1.20,<2".
struct Specifiers {
  std::vector<Specifier> all;

  static std::optional<Specifiers> parse(std::string_view text);

  bool allows(std::string_view version) const;
  /// Whether any version could meet both.
  bool overlaps(const Specifiers& other) const;
  std::string str() const;
};

/// False if either cannot be read, unless there are no specifiers to meet.
bool allows(std::string_view specifiers, std::string_view version);

}  // namespace gpuready
