#pragma once

#include <optional>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"

namespace gpuready {

/// The Python that a marker is asked about.
struct MarkerValues {
  /// One without a patch number stands for the newest of its series.
  Version python;
  bool on_windows = false;
  /// As Linux spells it.
  std::string processor = "x86_64";
  /// The extra that a package is being installed with.
  std::string extra = {};
};

/// The condition after the semicolon of a requirement (PEP 508), such as
/// `python_version < "3.11" and sys_platform != "darwin"`.
class Marker {
 public:
  static std::optional<Marker> parse(std::string_view text);

  bool holds(const MarkerValues& values) const;
  /// The names that it compares `extra` with.
  Strings extras() const;

 private:
  class Parser;

  struct Operand {
    std::string text;
    bool is_variable = false;
  };

  /// "and" or "or" between `parts_`; otherwise the comparison of the two operands.
  std::string operation_;
  std::vector<Marker> parts_;
  Operand left_;
  Operand right_;
};

/// The name at the start of `text`, spelled as an index compares names.
std::string package_name(std::string_view text);
/// The same, as it is written.
std::string_view written_name(std::string_view text);

}  // namespace gpuready
