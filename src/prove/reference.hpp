#pragma once

#include <vector>

#include "model/proof.hpp"

namespace gpuready::prove {

struct Reference {
  std::vector<double> values;
  /// Relative.
  double tolerance = 0;
};

/// What a computing step of tensorflow_probe.py must give, worked out without TensorFlow.
Reference reference_for(StepId step);

}  // namespace gpuready::prove
