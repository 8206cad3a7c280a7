#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "os/child.hpp"
#include "os/posix/spawn.hpp"

namespace gpuready::os {
namespace internal {
namespace {

/// Starts a process that ends the group if this one is killed. The kernel would end only the child
/// itself, and not what that has started.
pid_t guard_group(pid_t group) {
  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id != 0) return id;
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  setpgid(0, group);
  prctl(PR_SET_NAME, "guard");
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  // Another thread may be waiting for the end of a pipe, or another run for a lock.
  for (int descriptor = 0; descriptor < 256; ++descriptor) close(descriptor);
  while (getppid() == parent) sigwaitinfo(&signals, nullptr);
  kill(-group, SIGKILL);
  _exit(0);
}

class PosixChild final : public Child {
 public:
  PosixChild(pid_t id, Descriptor output, Descriptor error)
      : id_(id), guard_(guard_group(id)), streams_{std::move(output), std::move(error)} {}

  ~PosixChild() override {
    kill(-id_, SIGKILL);
    if (guard_ > 0 && kill(guard_, SIGKILL) == 0) waitpid(guard_, nullptr, 0);
    // A process stuck inside a driver cannot be killed, so do not wait for it for ever.
    for (int tries = 0; tries < 200 && waitpid(id_, nullptr, WNOHANG) == 0; ++tries) usleep(10000);
  }

  bool ask_to_end() override { return kill(id_, SIGTERM) == 0; }

  News wait(bool may_wait) override {
    News news;
    // WNOWAIT keeps the id reserved, so that the destructor cannot signal a stranger's group.
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
    const bool ended = info.si_pid == id_;
    const int silence_limit = ended || !may_wait ? 0 : streams_[0] || streams_[1] ? 100 : 1;
    if (!read_streams(silence_limit, news) && ended) {
      news.exit = Exit{info.si_code == CLD_EXITED ? Exit::Kind::exited : Exit::Kind::signalled,
                       static_cast<std::uint32_t>(info.si_status)};
    }
    return news;
  }

 private:
  bool read_streams(int milliseconds, News& news) {
    std::array<pollfd, 2> polled{{{streams_[0].get(), POLLIN, 0}, {streams_[1].get(), POLLIN, 0}}};
    if (poll(polled.data(), polled.size(), milliseconds) <= 0) return false;
    for (std::size_t i = 0; i < polled.size(); ++i) {
      if (polled.at(i).revents == 0) continue;
      std::array<char, 65536> buffer{};
      const ssize_t count = read(polled.at(i).fd, buffer.data(), buffer.size());
      if (count > 0) news.text.at(i).assign(buffer.data(), static_cast<std::size_t>(count));
      if (count == 0) streams_.at(i) = Descriptor();
    }
    return true;
  }

  pid_t id_;
  pid_t guard_;
  std::array<Descriptor, 2> streams_;
};

volatile std::sig_atomic_t interrupt_seen = 0;
volatile std::sig_atomic_t group_interrupted = 0;

}  // namespace

Result<std::unique_ptr<Child>> Child::start(const Command& command) {
  Pipe output;
  Pipe error;
  if (!output.open() || !error.open()) return cannot_start(command);
  TRY_SET(const pid_t id, spawn(command, [&] {
            command.has_no_terminal ? setsid() : setpgid(0, 0);
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
            dup2(output.write_end.get(), STDOUT_FILENO);
            dup2(error.write_end.get(), STDERR_FILENO);
          }));
  return std::make_unique<PosixChild>(id, std::move(output.read_end), std::move(error.read_end));
}

}  // namespace internal

void catch_interrupts() {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* sent, void*) {
    const int cause = errno;
    internal::interrupt_seen = 1;
    const bool is_in_foreground =
        tcgetpgrp(STDIN_FILENO) == getpgrp() || tcgetpgrp(STDERR_FILENO) == getpgrp();
    if (signal == SIGINT && sent->si_code == SI_KERNEL && is_in_foreground)
      internal::group_interrupted = 1;
    errno = cause;
  };
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // Under nohup, a hang-up must stay ignored.
  struct sigaction before {};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void note_interrupt_of_group() { internal::group_interrupted = 1; }

void pass_on_interrupt() {
  if (internal::group_interrupted == 0) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

bool interrupted() { return internal::interrupt_seen != 0; }

}  // namespace gpuready::os
