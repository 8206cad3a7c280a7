#pragma once

#include "base/message.hpp"
#include "model/marker.hpp"
#include "model/package_version.hpp"

namespace gpuready {

/// One package that is asked for: a line of PEP 508, or a bare address as pip takes it.
struct Requirement {
  /// As `package_name` spells it. Empty for an address that does not tell.
  std::string name;
  Strings extras;
  /// For a wheel's address, the version in its name.
  Specifiers versions;
  std::optional<Marker> marker;
  std::string url;
  /// Such as "sha256:…".
  Strings hashes;
  /// As it was written, without the hashes.
  std::string text;

  static std::optional<Requirement> parse(std::string_view line);

  bool applies_to(const MarkerValues& values) const { return !marker || marker->holds(values); }
  /// Whether it asks for certain files, and not only for a version.
  bool names_its_files() const { return !url.empty() || !hashes.empty(); }
  /// The dash-separated parts of its wheel's name; empty unless `url` is a wheel's.
  Strings wheel_parts() const;
  /// For a requirements file.
  std::string line() const;
};

/// All that the user adds to a plan.
struct Requirements {
  /// The lines that say where packages come from, such as "--extra-index-url https://…".
  Strings options = {};
  std::vector<Requirement> packages = {};
  /// They limit the versions of packages, and install none.
  std::vector<Requirement> constraints = {};
  Strings constraint_files = {};
  /// What has been changed or left out, for the user.
  std::vector<Message> notes = {};

  /// Of lines that gpuready itself has written.
  static Requirements of(const Strings& lines);

  void add(const Requirements& more);
  /// The packages, then the constraints.
  std::vector<Requirement> with_constraints() const;
  /// As a requirements file, with a "-c" for each file of constraints.
  Strings lines() const;
};

Strings lines_of(const std::vector<Requirement>& requirements);

/// These install the same files, so an environment can hold only one of them.
bool is_tensorflow(std::string_view package);

/// What an installed package declares that it needs, as a snapshot keeps it.
struct Dependency {
  std::string name;
  /// ">=1.20,<2"; empty for any version.
  std::string versions;
  /// It applies only when the package is installed with this extra.
  std::string extra;

  static void fields(auto& self, auto field) {
    field("name", self.name);
    field("versions", self.versions);
    field("extra", self.extra);
  }
};

/// Reads a Requires-Dist line. No value if its marker rules it out. Versions that cannot be read
/// stay as they are written, so that nothing meets them.
std::optional<Dependency> read_dependency(std::string_view line, MarkerValues values);

}  // namespace gpuready
