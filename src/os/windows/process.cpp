#include <atomic>

#include "os/child.hpp"
#include "os/files_internal.hpp"
#include "os/windows/win32.hpp"

namespace gpuready::os {
namespace internal {
namespace {

/// Quotes an argument so that the C runtime's parser gives it back unchanged.
std::string quoted(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos)
    return argument;
  std::string result = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') result.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    result += c;
  }
  return result.append(backslashes, '\\') + '"';
}

std::wstring environment_block(const Environment& environment) {
  std::vector<std::wstring> variables;
  for (const auto& [name, value] : environment.variables()) {
    variables.push_back(wide(name) + L'=' + wide(value));
  }
  std::sort(variables.begin(), variables.end(),
            [](const auto& a, const auto& b) { return _wcsicmp(a.c_str(), b.c_str()) < 0; });
  std::wstring block;
  for (const std::wstring& variable : variables) block.append(variable).push_back(0);
  return block.append(2, 0);
}

struct Pipe {
  Handle read_end;
  Handle write_end;

  bool open() {
    HANDLE read = nullptr;
    HANDLE write = nullptr;
    if (!CreatePipe(&read, &write, nullptr, static_cast<DWORD>(mebibyte))) return false;
    read_end = own(read);
    write_end = own(write);
    return SetHandleInformation(write, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) != 0;
  }
};

class WindowsChild final : public Child {
 public:
  WindowsChild(Handle job, Handle process, Handle output, Handle error)
      : job_(std::move(job)),
        process_(std::move(process)),
        streams_{std::move(output), std::move(error)} {}

  ~WindowsChild() override {
    TerminateJobObject(job_.get(), 1);
    TerminateProcess(process_.get(), 1);
    WaitForSingleObject(process_.get(), 2000);
  }

  News wait() override {
    News news;
    const bool ended = WaitForSingleObject(process_.get(), 30) == WAIT_OBJECT_0;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      HANDLE stream = streams_.at(i).get();
      DWORD count = 0;
      if (!PeekNamedPipe(stream, nullptr, 0, nullptr, &count, nullptr) || count == 0) continue;
      news.text.at(i).resize(count);
      ReadFile(stream, news.text.at(i).data(), count, &count, nullptr);
      news.text.at(i).resize(count);
    }
    if (DWORD code = 0; ended && GetExitCodeProcess(process_.get(), &code)) {
      news.exit = Exit{Exit::Kind::exited, code};
    }
    return news;
  }

 private:
  Handle job_;
  Handle process_;
  std::array<Handle, 2> streams_;
};

std::atomic<bool> interrupt_seen = false;

BOOL WINAPI note_interrupt(DWORD /*event*/) {
  interrupt_seen = true;
  return TRUE;
}

}  // namespace

Result<std::unique_ptr<Child>> Child::start(const Command& command) {
  const auto cannot_start = [&] {
    return fail(say("Cannot start {}: {}", command.arguments.front(), last_error()));
  };
  // Children inherit this: a missing DLL or a crash gives an exit code, not a dialog that waits.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);

  SECURITY_ATTRIBUTES inherit{sizeof inherit, nullptr, TRUE};
  const Handle nothing = own(CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                         &inherit, OPEN_EXISTING, 0, nullptr));
  Handle job = own(CreateJobObjectW(nullptr, nullptr));
  Pipe output;
  Pipe error;
  if (!nothing || !job || !output.open() || !error.open()) return cannot_start();
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = nothing.get();
  startup.hStdOutput = output.write_end.get();
  startup.hStdError = error.write_end.get();
  Strings words;
  for (const std::string& argument : command.arguments) words.push_back(quoted(argument));
  std::wstring line = wide(join(words, " "));
  std::wstring variables = environment_block(command.environment);
  const std::wstring program = wide(command.arguments.front());
  const std::wstring folder = wide(command.folder);
  PROCESS_INFORMATION made{};
  if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, variables.data(),
                      folder.empty() ? nullptr : folder.c_str(), &startup, &made)) {
    return cannot_start();
  }
  AssignProcessToJobObject(job.get(), made.hProcess);
  ResumeThread(own(made.hThread).get());
  return std::make_unique<WindowsChild>(std::move(job), own(made.hProcess),
                                        std::move(output.read_end), std::move(error.read_end));
}

}  // namespace internal

void catch_interrupts() { SetConsoleCtrlHandler(internal::note_interrupt, TRUE); }

bool interrupted() { return internal::interrupt_seen; }

}  // namespace gpuready::os
