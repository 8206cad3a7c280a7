#pragma once

#include <array>
#include <memory>

#include "os/process.hpp"

namespace gpuready::os::internal {

/// What each system supplies to `run`. Destroying it kills the process and its children.
class Child {
 public:
  struct News {
    /// What has come on standard output and on standard error.
    std::array<std::string, 2> text;
    /// Set once the process has ended and all that it wrote has been read.
    std::optional<Exit> exit;
  };

  static Result<std::unique_ptr<Child>> start(const Command& command);

  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  /// Waits a tenth of a second at most, and with `may_wait` off not at all.
  virtual News wait(bool may_wait) = 0;
  /// Tells it to end by itself. False where the system has no way to.
  virtual bool ask_to_end() = 0;
};

}  // namespace gpuready::os::internal
