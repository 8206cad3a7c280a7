#include <thread>

#include "../support.hpp"
#include "os/awake.hpp"
#include "os/windows/spawn.hpp"

namespace gpuready::os {
namespace {

using WindowsFiles = InFolder;

TEST_F(WindowsFiles, AFileThatAScannerHoldsForSecondsIsWaitedFor) {
  put("held", "old");
  auto held = internal::own(CreateFileW(internal::long_path(path("held")).c_str(), GENERIC_READ,
                                        FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  ASSERT_TRUE(held);
  std::thread scanner([&] {
    Sleep(2000);
    held.reset();
  });
  EXPECT_TRUE(remove_tree(path("held")));
  scanner.join();
}

TEST(Windows, AProgramThatAPolicyRefusesIsSaidToBeBlocked) {
  const Command command{{"micromamba.exe"}, {}, {}, {}};
  SetLastError(4551);
  EXPECT_TRUE(mentions(internal::cannot_start(command).value().message.str(), "Smart App Control"));
  SetLastError(ERROR_FILE_NOT_FOUND);
  EXPECT_TRUE(mentions(internal::cannot_start(command).value().message.str(), "Cannot start"));
}

TEST(Windows, TheComputerIsKeptAwakeOnlyMeanwhile) {
  {
    const StayAwake awake;
    EXPECT_NE(SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) & ES_SYSTEM_REQUIRED, 0U);
  }
  EXPECT_EQ(SetThreadExecutionState(ES_CONTINUOUS) & ES_SYSTEM_REQUIRED, 0U);
}

}  // namespace
}  // namespace gpuready::os
