#pragma once

#include <string>

#include "install/target.hpp"

/// What gpuready puts in other tools' folders, so that they find an environment. Each is recorded
/// in gpuready's own folder before it is made, and so can be taken away when the prefix has gone.
namespace gpuready::install {

struct Connections {
  /// The folders of Jupyter kernels.
  Strings kernels;
  /// Links to the prefix, where conda or mamba looks for names.
  Strings links;
  /// Lmod's module files.
  Strings modules = {};
};

/// Those that are still there, and still as gpuready made them.
Connections connections_of(const store::Home& home, const std::string& name,
                           const std::string& prefix);

Result<> add_kernel(const store::Home& home, const Target& target, const std::string& folder);
Result<> add_link(const store::Home& home, const Target& target, const std::string& link);
Result<> add_module(const store::Home& home, const Target& target, const std::string& file);

/// Takes away all of `connections_of`.
Result<> disconnect(const store::Home& home, const std::string& name, const std::string& prefix);
/// Takes away those of an environment that was deleted by hand, and whose name or folder the target
/// has now.
Result<> disconnect_predecessors(const store::Home& home, const Target& target);

}  // namespace gpuready::install
