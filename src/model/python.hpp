#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"
#include "model/framework.hpp"
#include "model/requirement.hpp"

namespace gpuready {

struct Package {
  /// Spelled as the index compares names.
  std::string name;
  std::string version;
  /// The site-packages folder, and the name of the package's dist-info or egg-info in it.
  std::string site;
  std::string metadata;

  static void fields(auto& self, auto field) {
    field("name", self.name);
    field("version", self.version);
    field("site", self.site);
    field("metadata", self.metadata);
  }
};

enum class PythonKind { system, venv, conda, gpuready, store, pyenv, uv };
constexpr auto names_of(PythonKind /*tag*/) {
  return words("system", "venv", "conda", "gpuready", "store", "pyenv", "uv");
}

struct Python {
  std::string path;
  PythonKind kind = PythonKind::system;
  /// Why it cannot start; empty if it can.
  std::string problem;
  std::optional<Version> version;
  std::string architecture;
  std::string prefix;
  /// The program that really runs: a venv's base Python, with links followed.
  std::string program;
  /// Its environment is activated, or it is the `python` on PATH.
  bool active = false;
  /// gpuready's setup was stopped halfway here, or was asked for the CPU.
  bool incomplete = false;
  bool meant_for_cpu = false;
  /// Where packages are sought, in order.
  Strings sites;
  /// Those of `sites` whose .pth files are run at start-up.
  Strings startup_sites;
  std::string user_site;
  Strings unreadable;
  /// In the order of `sites`, so the first of a name is the one that is imported.
  std::vector<Package> packages;
  /// The Python that `pip` on PATH installs into, if that is another.
  std::string pip_python;
  /// The user's files that are imported in place of a module that frameworks need.
  Strings shadows;

  const Package* package(std::string_view name) const {
    return find_first(packages, [&](const Package& p) { return p.name == name; });
  }

  static void fields(auto& self, auto field) {
    field("path", self.path);
    field("kind", self.kind);
    field("problem", self.problem);
    field("version", self.version);
    field("architecture", self.architecture);
    field("prefix", self.prefix);
    field("program", self.program);
    field("active", self.active);
    field("incomplete", self.incomplete);
    field("meant_for_cpu", self.meant_for_cpu);
    field("sites", self.sites);
    field("startup_sites", self.startup_sites);
    field("user_site", self.user_site);
    field("unreadable", self.unreadable);
    field("packages", self.packages);
    field("pip_python", self.pip_python);
    field("shadows", self.shadows);
  }
};

/// An installed TensorFlow, PyTorch or JAX, as its own files describe it.
struct FrameworkBuild {
  Framework framework = Framework::tensorflow;
  /// The package that the files on disk came from.
  std::string package;
  Version version;
  std::string site;
  bool from_conda = false;
  /// Every package that claims the framework's folder.
  std::vector<Package> claimants;
  /// A file that the framework cannot be imported without, and that is not there.
  std::string missing_file;
  /// From its wheel: "cp310-cp310-win_amd64".
  Strings tags;
  std::vector<Dependency> requirements;
  /// What its generated code demands of protobuf: ">=3.20".
  std::string protobuf;

  std::optional<bool> gpu;
  std::optional<Version> cuda;
  /// The oldest that it accepts, of the only major version that it does.
  std::optional<Version> cudnn;
  std::vector<Version> code;
  std::vector<Version> ptx;
  /// Windows: the oldest Visual C++ runtime that it is sure to work with.
  std::optional<Version> vc_runtime;

  static void fields(auto& self, auto field) {
    field("framework", self.framework);
    field("package", self.package);
    field("version", self.version);
    field("site", self.site);
    field("from_conda", self.from_conda);
    field("claimants", self.claimants);
    field("missing_file", self.missing_file);
    field("tags", self.tags);
    field("requirements", self.requirements);
    field("protobuf", self.protobuf);
    field("gpu", self.gpu);
    field("cuda", self.cuda);
    field("cudnn", self.cudnn);
    field("code", self.code);
    field("ptx", self.ptx);
    field("vc_runtime", self.vc_runtime);
  }
};

}  // namespace gpuready
