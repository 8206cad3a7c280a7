#include "os/windows/spawn.hpp"

#include "os/files_internal.hpp"

namespace gpuready::os::internal {
namespace {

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

}  // namespace

bool Pipe::open() {
  HANDLE read = nullptr;
  HANDLE write = nullptr;
  if (!CreatePipe(&read, &write, nullptr, static_cast<DWORD>(mebibyte))) return false;
  read_end = own(read);
  write_end = own(write);
  return SetHandleInformation(write, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) != 0;
}

std::string Pipe::take() const {
  DWORD count = 0;
  if (!PeekNamedPipe(read_end.get(), nullptr, 0, nullptr, &count, nullptr) || count == 0) return {};
  std::string bytes(count, 0);
  ReadFile(read_end.get(), bytes.data(), count, &count, nullptr);
  bytes.resize(count);
  return bytes;
}

std::string command_line_of(const Strings& arguments) {
  Strings words;
  for (const std::string& argument : arguments) words.push_back(quoted(argument));
  return join(words, " ");
}

Failure cannot_start(const Command& command) {
  if (is_policy_error(GetLastError())) return blocked_by_policy(command.arguments.front());
  return fail(say("Cannot start {}: {}", command.arguments.front(), last_error()));
}

Result<Spawned> spawn(const Command& command, const std::string& command_line,
                      const std::array<HANDLE, 3>& streams, Console console) {
  // Children inherit this: a missing DLL or a crash gives an exit code, not a dialog that waits.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  Handle job = own(CreateJobObjectW(nullptr, nullptr));
  if (!job) return cannot_start(command);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

  // Born inside the job, the child cannot outlive this process, whenever that is killed.
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> room(size);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  HANDLE only_job = job.get();
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size))
    return cannot_start(command);
  const std::shared_ptr<_PROC_THREAD_ATTRIBUTE_LIST> attributes(startup.lpAttributeList,
                                                                DeleteProcThreadAttributeList);
  if (!UpdateProcThreadAttribute(attributes.get(), 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &only_job,
                                 sizeof(HANDLE), nullptr, nullptr))
    return cannot_start(command);
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  std::wstring line = wide(command_line);
  std::wstring variables = environment_block(command.environment);
  const std::wstring program = wide(command.arguments.front());
  const std::wstring folder = wide(command.folder);
  PROCESS_INFORMATION made{};
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
                      (console == Console::hidden ? CREATE_NO_WINDOW : 0);
  if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, variables.data(),
                      folder.empty() ? nullptr : folder.c_str(), &startup.StartupInfo, &made)) {
    return cannot_start(command);
  }
  CloseHandle(made.hThread);
  return Spawned{std::move(job), own(made.hProcess)};
}

}  // namespace gpuready::os::internal
