#pragma once

#include <vector>

#include "model/proof.hpp"

namespace gpuready::prove {

struct Reference {
  std::vector<double> values;
  /// Relative.
  double tolerance = 0;
};

/// What a computing step of the probe must give, worked out without any framework.
/// `replicas` is how many GPUs took part in `all-reduce`.
Reference reference_for(StepId step, std::size_t replicas = 0);

}  // namespace gpuready::prove
