// The program that the process tests run. Its first argument says what to do.

#include <cstdio>
#include <thread>

#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/terminal.hpp"

int main(int argc, char** argv) {
  using namespace gpuready;
  const Strings arguments = os::arguments(argc, argv);
  const std::string& job = arguments.at(0);
  if (job == "echo")
    os::write(os::Stream::output, join({arguments.begin() + 1, arguments.end()}, "|"));
  if (job == "variable")
    os::write(os::Stream::output, os::Environment::of_this_process().text(arguments.at(1)));
  if (job == "sleep") std::this_thread::sleep_for(std::chrono::minutes(5));
  if (job == "lock") {
    const auto lock = os::FileLock::try_take(arguments.at(1));
    if (!lock || !*lock) return lock ? 1 : 2;
    std::this_thread::sleep_for(std::chrono::seconds(std::stoi(arguments.at(2))));
  }
  if (job == "crash") __builtin_trap();
  if (job == "copy") {
    for (int c = 0; (c = std::getchar()) != EOF;)
      os::write(os::Stream::output, std::string(1, static_cast<char>(c)));
  }
  if (job == "complain") {
    os::write(arguments.at(1) == "output" ? os::Stream::output : os::Stream::error,
              arguments.at(2) + '\n');
    return std::stoi(arguments.at(3));
  }
  for (int i = 0; job == "flood" && i < 5000; ++i) {
    os::write(os::Stream::output, std::string(999, 'o') + '\n');
    os::write(os::Stream::error, "error\r\n");
  }
  return job == "fail" ? 7 : 0;
}
