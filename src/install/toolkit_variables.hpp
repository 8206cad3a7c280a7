#pragma once

#include <functional>

#include "base/quoting.hpp"
#include "install/change.hpp"
#include "model/software.hpp"

/// The environment variables for a CUDA toolkit: what they are, and saving or removing them.
namespace gpuready::install {

struct ToolkitVariables {
  /// The first is CUDA_PATH.
  std::vector<Variable> set;
  /// Folders to put first on PATH or LD_LIBRARY_PATH; all are inside CUDA_PATH.
  std::vector<Variable> prepended;
};

ToolkitVariables variables_for(const Toolkit& toolkit, const os::Environment& environment);

/// Lines that set them in the shell that runs them.
std::string script_for(const ToolkitVariables& variables, Shell shell);

/// A change to saved settings, worked out and not yet made.
struct SettingsEdit {
  struct Saved {
    os::Scope scope = os::Scope::user;
    std::string name;
    std::optional<os::SavedVariable> before;
    std::optional<os::SavedVariable> value;
  };
  struct File {
    SeenFile seen;
    std::string content;
  };

  std::vector<Saved> variables;
  std::vector<File> files;
  std::vector<Message> summary;
};

/// On Windows they go into the registry; elsewhere into a fenced block of the shell's start-up
/// file.
Result<SettingsEdit> edit_registry_for(const ToolkitVariables& variables, os::Scope scope);
Result<SettingsEdit> edit_startup_file_for(const ToolkitVariables& variables,
                                           const std::string& shell,
                                           const os::Environment& environment);

/// Says whether a folder that a setting names is one of a toolkit that has gone. With
/// `is_toolkits`, the setting's name or the folder's has shown that it is a toolkit's.
using IsGone = std::function<bool(const std::string& folder, bool is_toolkits)>;
SettingsEdit clean_registry(const IsGone& is_gone);
Result<SettingsEdit> clean_startup_files(const IsGone& is_gone, const os::Environment& environment);

Result<> apply_edit(const Home& home, const std::string& command, const SettingsEdit& edit);

}  // namespace gpuready::install
