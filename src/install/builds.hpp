#pragma once

#include "install/installed.hpp"

/// A name and a version do not say which build of a package it is: the user's own wheel may have
/// those of a stranger's in the index. A lock records enough to tell them apart.
namespace gpuready::install {

struct PackageBuild {
  std::string name;
  std::string version;
  /// Its wheel's first tag, such as "py3-none-any".
  std::string tag;
  /// Of the hashes of its Python files.
  std::string digest;
  /// Where it came from, without secrets, if that was not an index.
  std::string url;

  static void fields(auto& self, auto field) {
    field("name", self.name);
    field("version", self.version);
    field("tag", self.tag);
    field("digest", self.digest);
    field("url", self.url);
  }
};

PackageBuild build_of(const InstalledPackage& package);

/// Fails if the environment has another build of one of these.
Result<> check_builds(const std::vector<PackageBuild>& locked, const std::string& prefix,
                      const Plan& plan);

}  // namespace gpuready::install
