#include "os/posix/signal_witness.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "os/files.hpp"

namespace gpuready::os::internal {
namespace {

[[noreturn]] void answer_questions(int line) {
  // pkill and killall must not take it for gpuready, or their signal would seem to be the group's.
  prctl(PR_SET_NAME, "witness");
  std::memset(program_invocation_name, 0, read_file("/proc/self/cmdline").value_or("").size());
  for (int descriptor = 0; descriptor < 256; ++descriptor) {
    if (descriptor != line) close(descriptor);
  }
  for (char signal = 0; read(line, &signal, 1) == 1;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    // Slurm and systemd signal one process after the other.
    const timespec moment{0, 100'000'000};
    const char answer = sigtimedwait(&asked, nullptr, &moment) == signal ? 1 : 0;
    send(line, &answer, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  line_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  id_ = fork();
  if (id_ == 0) answer_questions(other_end.get());
}

SignalWitness::~SignalWitness() {
  if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
}

bool SignalWitness::has_had(int signal) const {
  char word = static_cast<char>(signal);
  return send(line_.get(), &word, 1, MSG_NOSIGNAL) == 1 && read(line_.get(), &word, 1) == 1 &&
         word == 1;
}

}  // namespace gpuready::os::internal
