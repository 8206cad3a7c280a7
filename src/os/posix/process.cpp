#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "os/child.hpp"
#include "os/files_internal.hpp"
#include "os/posix/descriptor.hpp"

namespace gpuready::os {
namespace internal {
namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  bool open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
    return true;
  }
};

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

class PosixChild final : public Child {
 public:
  PosixChild(pid_t id, Descriptor output, Descriptor error)
      : id_(id), streams_{std::move(output), std::move(error)} {}

  ~PosixChild() override {
    kill(-id_, SIGKILL);
    // A process stuck inside a driver cannot be killed, so do not wait for it for ever.
    for (int tries = 0; tries < 200 && waitpid(id_, nullptr, WNOHANG) == 0; ++tries) usleep(10000);
  }

  News wait() override {
    News news;
    // WNOWAIT keeps the id reserved, so that the destructor cannot signal a stranger's group.
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
    const bool ended = info.si_pid == id_;
    const int patience = ended ? 0 : streams_[0] || streams_[1] ? 100 : 1;
    if (!read_streams(patience, news) && ended) {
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
  std::array<Descriptor, 2> streams_;
};

volatile std::sig_atomic_t interrupt_seen = 0;

}  // namespace

Result<std::unique_ptr<Child>> Child::start(const Command& command) {
  const auto cannot_start = [&] {
    return fail(say("Cannot start {}: {}", command.arguments.front(), last_error()));
  };
  Strings arguments = command.arguments;
  Strings variables;
  for (const auto& [name, value] : command.environment.variables()) {
    variables.push_back(std::string(name).append("=").append(value));
  }
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(variables);
  Pipe output;
  Pipe error;
  Pipe failure;
  if (!output.open() || !error.open() || !failure.open()) return cannot_start();

  const pid_t id = fork();
  if (id < 0) return cannot_start();
  if (id == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output.write_end.get(), STDOUT_FILENO);
    dup2(error.write_end.get(), STDERR_FILENO);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
      execve(argv[0], argv.data(), envp.data());
    }
    const char cause = static_cast<char>(errno);
    write_all(failure.write_end.get(), {&cause, 1});
    _exit(127);
  }

  std::unique_ptr<Child> child =
      std::make_unique<PosixChild>(id, std::move(output.read_end), std::move(error.read_end));
  failure.write_end = Descriptor();
  if (unsigned char cause = 0; read(failure.read_end.get(), &cause, 1) == 1) {
    errno = cause;
    return cannot_start();
  }
  return child;
}

}  // namespace internal

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { internal::interrupt_seen = 1; };
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // Under nohup, a hang-up must stay ignored.
  struct sigaction before {};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool interrupted() { return internal::interrupt_seen != 0; }

}  // namespace gpuready::os
