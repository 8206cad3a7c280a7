#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/framework.hpp"
#include "model/snapshot.hpp"

/// The catalogue of causes in data/causes.toml. `doctor` and `explain` both speak from it.
namespace gpuready::catalog {

struct Cause {
  std::string id;
  /// Stands after a colon, without a full stop: "cuDNN is missing".
  Message title;
  /// What it is, in a sentence or two.
  Message meaning;
  Fix on_linux;
  Fix on_windows;

  /// For PyTorch and JAX, where those two speak of TensorFlow.
  std::optional<Fix> for_others;

  const Fix& fix(Os os, Framework framework = Framework::tensorflow) const {
    if (for_others && framework != Framework::tensorflow) return *for_others;
    return os == Os::windows ? on_windows : on_linux;
  }
};

/// A fix as the tables write it: a sentence, and a list of commands whose words have no spaces.
Fix fix_of(const Value& summary, const Value& commands);

const std::vector<Cause>& causes();
/// Null for an id that is not in the catalogue.
const Cause* find_cause(std::string_view id);
/// The id must be in the catalogue.
const Cause& cause(std::string_view id);

}  // namespace gpuready::catalog
