#pragma once

#include <string>
#include <vector>

#include "base/message.hpp"
#include "model/python.hpp"

namespace gpuready {

/// What `doctor --fix` would change. The same value drives the preview, the JSON and the work.
struct Repair {
  /// Takes packages out of their site-packages folder, and puts another there.
  struct Swap {
    std::vector<Package> remove;
    std::string install;
    std::string site;
  };
  struct Rename {
    std::string from;
    std::string to;
  };

  std::vector<Rename> renames;
  std::vector<Swap> swaps;

  /// The rest is done by the start-up hook, for this framework alone. Libraries that are on the
  /// machine already, and those that are in use and that they may need:
  Strings preload;
  Strings spare;
  /// Packages to unpack in a folder of their own, and the names of the libraries to take from it.
  Strings wheels;
  Strings conda;
  Strings fetched;
  /// A folder with nvvm/libdevice, or a bare libdevice file. NVIDIA's compiler among `wheels`
  /// serves too.
  std::string xla_source;
  bool ignore_user_site = false;
  bool memory_growth = false;

  bool needs_hook() const {
    return !preload.empty() || !wheels.empty() || !conda.empty() || !xla_source.empty() ||
           ignore_user_site || memory_growth;
  }
  bool empty() const { return renames.empty() && swaps.empty() && !needs_hook(); }
};

std::vector<Message> describe(const Repair& repair, Framework framework);

}  // namespace gpuready
