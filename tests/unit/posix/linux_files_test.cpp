#include "os/posix/linux_files.hpp"

#include <unistd.h>

#include "../support.hpp"

namespace gpuready::os {
namespace {

using Linux = InFolder;

TEST_F(Linux, FindsDisplayDevicesAndIgnoresTheirAudioFunctions) {
  for (const auto& [address, kind, device] :
       {std::tuple("0000:01:00.0", "0x030200\n", "0x1c8d\n"),
        std::tuple("0000:01:00.1", "0x040300\n", "0x0fb9\n")}) {
    const std::string folder = std::string("sys/bus/pci/devices/") + address;
    put(folder + "/class", kind);
    put(folder + "/vendor", "0x10de\n");
    put(folder + "/device", device);
  }
  const auto displays = internal::read_linux_files(path()).displays;
  ASSERT_EQ(displays.size(), 1U);
  EXPECT_EQ(displays[0].vendor, 0x10DE);
  EXPECT_EQ(displays[0].device, 0x1C8D);
}

TEST_F(Linux, AvxIsUnknownAbsentOrPresent) {
  EXPECT_EQ(internal::read_linux_files(path()).avx, std::nullopt);
  put("proc/cpuinfo", "model name\t: avx\nflags\t\t: fpu sse4_2 avx_vnni\n");
  EXPECT_EQ(internal::read_linux_files(path()).avx, false);
  put("proc/cpuinfo", "flags\t\t: fpu avx\n");
  EXPECT_EQ(internal::read_linux_files(path()).avx, true);
}

TEST_F(Linux, TellsTheTwoVersionsOfWslApart) {
  put("proc/sys/kernel/osrelease", "6.1.0-18-amd64\n");
  EXPECT_EQ(internal::read_linux_files(path()).wsl_version, std::nullopt);
  put("proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft\n");
  EXPECT_EQ(internal::read_linux_files(path()).wsl_version, 1);
  put("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n");
  EXPECT_EQ(internal::read_linux_files(path()).wsl_version, 2);
}

TEST_F(Linux, NoticesAContainer) {
  EXPECT_FALSE(internal::read_linux_files(path()).container);
  put("run/.containerenv");
  EXPECT_TRUE(internal::read_linux_files(path()).container);
}

TEST_F(Linux, RemovingATreeDoesNotFollowLinks) {
  put("data/precious");
  put("environment/file");
  ASSERT_EQ(symlink(path("data").c_str(), path("environment/link").c_str()), 0);
  EXPECT_TRUE(remove_tree(path("environment")));
  EXPECT_TRUE(exists(path("data/precious")));
}

}  // namespace
}  // namespace gpuready::os
