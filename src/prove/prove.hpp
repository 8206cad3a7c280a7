#pragma once

#include <string>

#include "model/progress.hpp"
#include "model/proof.hpp"
#include "os/environment.hpp"

namespace gpuready::prove {

enum class Expect {
  /// Work that ran on the CPU is a failure.
  gpu,
  /// The GPU is used if TensorFlow lists one.
  either,
  cpu
};

struct Request {
  std::string python;
  Expect expect = Expect::either;
  /// The driver will compile PTX first, so steps get far longer.
  bool compiles_ptx = false;
  os::Environment environment;
  /// Where the probe's temporary folder goes.
  std::string temporary_folder;
};

/// Runs the steps in a child process, and in a new one after any step that kills it. The error is
/// for a Python that cannot be started, or for Ctrl-C; all else is in the proof.
Result<Proof> prove(const Request& request, Progress& progress);

}  // namespace gpuready::prove
