#pragma once

#include <sys/types.h>

#include "os/posix/descriptor.hpp"

namespace gpuready::os::internal {

/// Tells a signal for the whole process group, which a child in it has had already, from one for
/// this process alone. The system does not say which it was, so a second process waits in the
/// group. It inherits the caller's mask, which must block the signals that are asked about.
class SignalWitness {
 public:
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  /// Call it once for each signal that this process has had.
  bool has_had(int signal) const;

 private:
  pid_t id_ = -1;
  Descriptor line_;
};

}  // namespace gpuready::os::internal
