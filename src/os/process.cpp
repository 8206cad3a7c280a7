#include "os/process.hpp"

#include <list>
#include <thread>

#include "os/child.hpp"

namespace gpuready::os {
namespace {

// Linux's signal numbers and Windows' status codes, spelled out so that either build knows both.
constexpr std::uint32_t sigill = 4;
constexpr std::uint32_t first_error_status = 0xC0000000;
constexpr std::uint32_t last_error_status = 0xC000FFFF;
constexpr std::uint32_t status_illegal_instruction = 0xC000001D;
constexpr std::uint32_t status_dll_not_found = 0xC0000135;
constexpr std::uint32_t status_integrity_policy_violation = 0xC0E90002;

std::string signal_name(std::uint32_t signal) {
  switch (signal) {
    case 1: return "SIGHUP";
    case 2: return "SIGINT";
    case 3: return "SIGQUIT";
    case sigill: return "SIGILL";
    case 6: return "SIGABRT";
    case 7: return "SIGBUS";
    case 8: return "SIGFPE";
    case 9: return "SIGKILL";
    case 11: return "SIGSEGV";
    case 13: return "SIGPIPE";
    case 15: return "SIGTERM";
    default: return std::to_string(signal);
  }
}

/// The names that Windows gives the codes of its commonest crashes.
Message status_name(std::uint32_t code) {
  switch (code) {
    case 0xC0000005: return say("access violation");
    case 0xC0000017: return say("out of memory");
    case status_illegal_instruction: return say("illegal instruction");
    case 0xC000007B: return say("a DLL is damaged or is not 64-bit");
    case 0xC00000FD: return say("stack overflow");
    case status_dll_not_found: return say("a DLL was not found");
    case status_integrity_policy_violation:
      return say("Smart App Control or another policy blocked a DLL");
    case 0xC0000139: return say("a DLL lacks a function");
    case 0xC0000142: return say("a DLL failed to start");
    case 0xC0000374: return say("heap corruption");
    case 0xC0000409: return say("aborted by its own code");
    default: return {};
  }
}

void keep_tail(std::string& kept, std::string_view more) {
  kept += more;
  if (kept.size() > 2 * mebibyte) kept.erase(0, kept.size() - mebibyte);
}

/// Hands on the finished lines of one stream, and leaves the rest in `pending`.
void take_lines(std::string& pending, bool to_the_end, Outcome& outcome, const Watcher& watcher) {
  const bool all = to_the_end || pending.size() > mebibyte;
  const std::size_t length = all ? pending.size() : pending.find_last_of("\r\n") + 1;
  const std::string lines = replace_all(std::string_view(pending).substr(0, length), "\r", "\n");
  pending.erase(0, length);
  for (const std::string_view line : split(lines, '\n')) {
    if (line.empty()) continue;
    keep_tail(outcome.transcript, std::string(line) + '\n');
    if (watcher.on_line) watcher.on_line(line);
  }
}

using Clock = std::chrono::steady_clock;

/// A command that has been started, with what it has printed so far.
struct Running {
  std::unique_ptr<internal::Child> child;
  std::optional<std::chrono::seconds> time_limit;
  Clock::time_point start = Clock::now();
  Outcome outcome = {};
  std::array<std::string, 2> pending = {};

  bool is_late() const { return time_limit && Clock::now() - start > *time_limit; }

  /// Whether it has ended.
  bool take(const internal::Child::News& news, const Watcher& watcher) {
    keep_tail(outcome.output, news.text[0]);
    for (std::size_t i = 0; i < pending.size(); ++i) {
      pending.at(i) += news.text.at(i);
      take_lines(pending.at(i), news.exit.has_value(), outcome, watcher);
    }
    if (news.exit) outcome.exit = *news.exit;
    return news.exit.has_value();
  }
};

struct RemoteWork {
  std::size_t place = 0;
  Running running;
  /// Set once it has been asked to end.
  std::optional<Clock::time_point> last_moment = {};

  /// Reads what is new, without waiting. Gives whether it has ended.
  bool advance(bool must_end) {
    constexpr std::chrono::seconds time_to_end(10);
    if (!last_moment && (must_end || running.is_late()))
      last_moment =
          Clock::now() + (running.child->ask_to_end() ? time_to_end : std::chrono::seconds(0));
    auto news = running.child->wait(false);
    if (last_moment && (news.exit || Clock::now() > *last_moment))
      news.exit = Exit{Exit::Kind::timed_out, 0};
    return running.take(news, {});
  }
};

}  // namespace

bool Exit::crashed() const {
  return kind == Kind::signalled || (code >= first_error_status && code <= last_error_status);
}

bool Exit::by_illegal_instruction() const {
  return code == (kind == Kind::signalled ? sigill : status_illegal_instruction);
}

bool Exit::by_missing_library() const { return code == status_dll_not_found; }

bool Exit::by_policy() const { return code == status_integrity_policy_violation; }

bool is_policy_error(std::uint32_t code) {
  constexpr std::uint32_t access_disabled_by_policy = 1260;
  // From a violation of the policy to a file whose reputation is unknown or bad.
  constexpr std::uint32_t first_integrity_error = 4551;
  constexpr std::uint32_t last_integrity_error = 4559;
  return code == access_disabled_by_policy ||
         (code >= first_integrity_error && code <= last_integrity_error);
}

Failure blocked_by_policy(const std::string& program) {
  return fail(say("Windows has blocked {}: Smart App Control, or your organisation's policy, "
                  "refuses programs that are not signed.",
                  program),
              say("It has no way to allow a single program. Work inside WSL2, with gpuready setup "
                  "--route wsl, or ask your administrator. Smart App Control is in Windows "
                  "Security, under App & browser control."));
}

Message Exit::describe() const {
  if (kind == Kind::timed_out) return say("did not finish in time");
  if (kind == Kind::signalled) return say("was ended by signal {}", signal_name(code));
  if (!status_name(code).empty())
    return say("crashed with code 0x{} ({})", hex(code, 8), status_name(code));
  if (crashed()) return say("crashed with code 0x{}", hex(code, 8));
  return say("exited with code {}", static_cast<std::int32_t>(code));
}

Result<> check_interrupt() {
  if (!interrupted()) return {};
  return fail(Error{Error::Kind::interrupted, say("Interrupted."), {}, {}});
}

Result<Outcome> run(const Command& command, const Watcher& watcher) {
  TRY_SET(auto child, internal::Child::start(command));
  Running running{std::move(child), command.time_limit};
  for (;;) {
    auto news = running.child->wait(true);
    TRY(check_interrupt());
    if (!news.exit && (running.is_late() || (watcher.on_tick && !watcher.on_tick()))) {
      news.exit = Exit{Exit::Kind::timed_out, 0};
    }
    if (running.take(news, watcher)) return running.outcome;
  }
}

Result<Outcome> run_after_interrupt(const Command& command) {
  TRY_SET(auto child, internal::Child::start(command));
  Running running{std::move(child), command.time_limit};
  while (!running.take(running.child->wait(true), {})) {
    if (running.is_late()) return Outcome{{Exit::Kind::timed_out, 0}, {}, {}};
  }
  return running.outcome;
}

Result<> run_remote_work(const std::vector<Command>& commands, std::size_t most,
                         const GroupWatcher& watcher) {
  std::list<RemoteWork> active;
  Result<> ending;
  for (std::size_t next = 0; !active.empty() || (ending && next < commands.size());) {
    if (ending) ending = check_interrupt();
    if (ending && next < commands.size() && active.size() < most) {
      ending = internal::Child::start(commands[next]).map([&](auto child) {
        active.push_back({next, {std::move(child), commands[next].time_limit}});
      });
      ++next;
    }
    active.remove_if([&](RemoteWork& work) {
      const bool has_ended = work.advance(!ending);
      if (has_ended && ending) watcher.on_end(work.place, work.running.outcome);
      return has_ended;
    });
    watcher.on_tick();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return ending;
}

}  // namespace gpuready::os
