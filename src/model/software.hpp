#pragma once

#include "model/library.hpp"
#include "model/python.hpp"

namespace gpuready {

/// An installed CUDA toolkit.
struct Toolkit {
  std::string folder;
  std::optional<Version> version;
  /// The folder with its libraries; empty if the CUDA runtime is not among them.
  std::string libraries;
  std::optional<Version> cudnn;

  static void fields(auto& self, auto field) {
    field("folder", self.folder);
    field("version", self.version);
    field("libraries", self.libraries);
    field("cudnn", self.cudnn);
  }
};

struct Variable {
  std::string name;
  std::string value;

  static void fields(auto& self, auto field) {
    field("name", self.name);
    field("value", self.value);
  }
};

/// The environment variables that bear on CUDA.
struct Variables {
  std::vector<Variable> set;
  /// Those that name a toolkit's folder that is not there.
  std::vector<Variable> dead;
  /// Entries of PATH or LD_LIBRARY_PATH that hold quotes or a full-width separator.
  std::vector<Variable> mistyped;
  /// Entries that are saved for new terminals, and that this one lacks.
  std::vector<Variable> unseen;

  std::optional<std::string> get(std::string_view name) const {
    const Variable* found = find_first(set, [&](const Variable& v) { return v.name == name; });
    return found != nullptr ? std::optional(found->value) : std::nullopt;
  }

  static void fields(auto& self, auto field) {
    field("set", self.set);
    field("dead", self.dead);
    field("mistyped", self.mistyped);
    field("unseen", self.unseen);
  }
};

/// What XLA compiles GPU code with.
struct XlaTools {
  std::optional<Copy> ptxas;
  std::string libdevice;
  /// Folders shaped like a toolkit that hold libdevice, and copies of it, where XLA does not look.
  Strings nearby;

  static void fields(auto& self, auto field) {
    field("ptxas", self.ptxas);
    field("libdevice", self.libdevice);
    field("nearby", self.nearby);
  }
};

/// A Jupyter kernel that starts a Python.
struct Kernel {
  /// Holds its kernel.json, and gives it its name.
  std::string folder;
  std::string python;
  /// It says only "python", so it runs in the Python that Jupyter itself runs in.
  bool follows_jupyter = false;
  bool is_gone = false;
  /// Its Python is the one that is examined.
  bool is_examined = false;
  /// It is called after the examined environment, or after the framework.
  bool is_namesake = false;
  std::optional<bool> has_framework;

  static void fields(auto& self, auto field) {
    field("folder", self.folder);
    field("python", self.python);
    field("follows_jupyter", self.follows_jupyter);
    field("is_gone", self.is_gone);
    field("is_examined", self.is_examined);
    field("is_namesake", self.is_namesake);
    field("has_framework", self.has_framework);
  }
};

/// The part of a snapshot that `doctor` adds: one Python, and all that its framework would load.
struct Software {
  Variables variables;
  std::vector<Toolkit> toolkits;
  /// The toolkit whose nvcc is first on PATH.
  std::optional<Version> nvcc;
  std::optional<bool> visual_studio;
  std::optional<Python> python;
  /// The one that is examined, and those that are installed.
  Framework framework = Framework::tensorflow;
  std::vector<FrameworkBuild> builds;
  /// In the order in which they are asked for.
  std::vector<Library> libraries;
  XlaTools xla;
  /// The start-up hook or a variable has TensorFlow take GPU memory only as it needs it.
  bool memory_growth = false;
  /// Other Pythons that have the framework, when this one has not.
  Strings elsewhere;
  /// Those that Jupyter would offer.
  std::vector<Kernel> kernels;

  const FrameworkBuild* build() const {
    return find_first(builds, [&](const FrameworkBuild& b) { return b.framework == framework; });
  }

  const Library* library(std::string_view stem) const {
    return find_first(libraries, [&](const Library& l) { return stem_of(l.name) == stem; });
  }

  static void fields(auto& self, auto field) {
    field("variables", self.variables);
    field("toolkits", self.toolkits);
    field("nvcc", self.nvcc);
    field("visual_studio", self.visual_studio);
    field("python", self.python);
    field("framework", self.framework);
    field("builds", self.builds);
    field("libraries", self.libraries);
    field("xla", self.xla);
    field("memory_growth", self.memory_growth);
    field("elsewhere", self.elsewhere);
    field("kernels", self.kernels);
  }
};

}  // namespace gpuready
