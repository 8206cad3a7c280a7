#pragma once

#include <array>

#include "os/process.hpp"
#include "os/windows/win32.hpp"

namespace gpuready::os::internal {

/// A child inherits its write end.
struct Pipe {
  Handle read_end;
  Handle write_end;

  bool open();
  /// What has come so far, without waiting.
  std::string take() const;
};

struct Spawned {
  /// Closing it kills the process and its children.
  Handle job;
  Handle process;
};

/// Some programs open the console whatever their streams are, and change its modes or its code
/// page: wsl.exe and micromamba do. With a hidden console of their own, they cannot spoil the
/// user's.
enum class Console { shared, hidden };

/// `streams` are its input, output and error.
Result<Spawned> spawn(const Command& command, const std::string& command_line,
                      const std::array<HANDLE, 3>& streams, Console console = Console::shared);

/// Quoted so that the C runtime's parser gives the arguments back unchanged.
std::string command_line_of(const Strings& arguments);

/// With the system's words for the call that failed last.
Failure cannot_start(const Command& command);

}  // namespace gpuready::os::internal
