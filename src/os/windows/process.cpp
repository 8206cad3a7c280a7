#include <atomic>

#include "os/child.hpp"
#include "os/windows/spawn.hpp"

namespace gpuready::os {
namespace internal {
namespace {

class WindowsChild final : public Child {
 public:
  WindowsChild(Spawned spawned, std::array<Pipe, 2> streams)
      : spawned_(std::move(spawned)), streams_(std::move(streams)) {}

  ~WindowsChild() override {
    TerminateJobObject(spawned_.job.get(), 1);
    TerminateProcess(spawned_.process.get(), 1);
    WaitForSingleObject(spawned_.process.get(), 2000);
  }

  bool ask_to_end() override { return false; }

  News wait(bool may_wait) override {
    const bool ended =
        WaitForSingleObject(spawned_.process.get(), may_wait ? 30 : 0) == WAIT_OBJECT_0;
    News news{{streams_[0].take(), streams_[1].take()}, {}};
    if (DWORD code = 0; ended && GetExitCodeProcess(spawned_.process.get(), &code)) {
      news.exit = Exit{Exit::Kind::exited, code};
    }
    return news;
  }

 private:
  Spawned spawned_;
  std::array<Pipe, 2> streams_;
};

std::atomic<bool> interrupt_seen = false;

BOOL WINAPI note_interrupt(DWORD /*event*/) {
  interrupt_seen = true;
  return TRUE;
}

}  // namespace

Result<std::unique_ptr<Child>> Child::start(const Command& command) {
  SECURITY_ATTRIBUTES inherit{sizeof inherit, nullptr, TRUE};
  const Handle nothing = own(CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                         &inherit, OPEN_EXISTING, 0, nullptr));
  std::array<Pipe, 2> streams;
  if (!nothing || !streams[0].open() || !streams[1].open()) return cannot_start(command);
  TRY_SET(Spawned spawned,
          spawn(command, command_line_of(command.arguments),
                {nothing.get(), streams[0].write_end.get(), streams[1].write_end.get()},
                Console::hidden));
  for (Pipe& stream : streams) stream.write_end.reset();
  return std::make_unique<WindowsChild>(std::move(spawned), std::move(streams));
}

}  // namespace internal

void catch_interrupts() { SetConsoleCtrlHandler(internal::note_interrupt, TRUE); }

void note_interrupt_of_group() {}
void pass_on_interrupt() {}

bool interrupted() { return internal::interrupt_seen; }

}  // namespace gpuready::os
