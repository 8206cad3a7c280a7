#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/text.hpp"
#include "os/environment.hpp"

namespace gpuready::os {

struct Command {
  /// The program's path, then its arguments. No shell sees them.
  Strings arguments;
  Environment environment;
  /// Empty for the current folder.
  std::string folder;
  std::optional<std::chrono::seconds> time_limit;
  /// It cannot open the terminal, so that ssh fails where it would wait for an answer.
  bool has_no_terminal = false;
};

/// How a process ended.
struct Exit {
  enum class Kind { exited, signalled, timed_out };

  Kind kind = Kind::exited;
  /// The exit code or the signal's number.
  std::uint32_t code = 0;

  bool succeeded() const { return kind == Kind::exited && code == 0; }
  bool crashed() const;
  bool by_illegal_instruction() const;
  /// Windows could not start the program for want of a DLL.
  bool by_missing_library() const;
  /// Windows would not let it load one of its DLLs.
  bool by_policy() const;
  /// Follows a subject: "exited with code 1".
  Message describe() const;
};

/// Whether an error of Windows' says that Smart App Control, or an organisation's policy, has
/// refused a program.
bool is_policy_error(std::uint32_t code);
Failure blocked_by_policy(const std::string& program);

struct Outcome {
  Exit exit;
  /// The last mebibyte or so of standard output, and of both streams together.
  std::string output;
  std::string transcript;
};

struct Watcher {
  /// Each line of either stream, as it comes.
  std::function<void(std::string_view)> on_line;
  /// About ten times a second. Returning false ends the process as timed out.
  std::function<bool()> on_tick;
};

/// Runs a command with no input. It and its children are gone when this returns, and do not outlive
/// this process. The error is for a program that could not start, or for Ctrl-C.
Result<Outcome> run(const Command& command, const Watcher& watcher = {});

/// `run` for a command that cleans up, and so must run even once Ctrl-C has been pressed.
Result<Outcome> run_after_interrupt(const Command& command);

struct GroupWatcher {
  /// With the command's place in the list.
  std::function<void(std::size_t, const Outcome&)> on_end;
  /// Many times a second.
  std::function<void()> on_tick;
};

/// `run` for commands that start work on other machines, up to `most` at a time. One that is past
/// its time limit, and all on Ctrl-C, are asked to end and get some seconds to call that work off.
Result<> run_remote_work(const std::vector<Command>& commands, std::size_t most,
                         const GroupWatcher& watcher);

/// From now on Ctrl-C ends the running command and makes `run` fail, and so lets callers clean up.
void catch_interrupts();
bool interrupted();
/// Has `pass_on_interrupt` act, as it does anyway after a Ctrl-C from the terminal.
void note_interrupt_of_group();
/// After such a Ctrl-C, ends this process by that signal. A shell breaks off a loop or a script
/// only for a program that dies so. On Windows the shell sees the Ctrl-C for itself.
void pass_on_interrupt();
/// Fails once Ctrl-C has been pressed.
Result<> check_interrupt();

}  // namespace gpuready::os
