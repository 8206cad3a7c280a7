#include <random>

#include "binary/shared_library.hpp"
#include "support.hpp"

namespace gpuready::binary {
namespace {

Result<SharedLibrary> read(std::string_view file) {
  return os::platform().is_windows ? read_pe(file) : read_elf(file);
}

TEST(SharedLibrary, NamesWhatTheLinkerRecorded) {
  const SharedLibrary branch = read(fixture_library("branch")).value();
  EXPECT_TRUE(has(branch.needed, library_name("leaf")));
  EXPECT_EQ(branch.soname, os::platform().is_windows ? "" : "libbranch.so.1");
  EXPECT_FALSE(has(read(fixture_library("leaf"))->needed, library_name("branch")));
}

TEST(SharedLibrary, RefusesAnEmptyForeignOrCutFile) {
  const std::string file = fixture_library("branch");
  EXPECT_TRUE(mentions(error_of(read("")), "not a 64-bit"));
  EXPECT_FALSE(os::platform().is_windows ? read_elf(file) : read_pe(file));
  EXPECT_TRUE(mentions(error_of(read(file.substr(0, 2000))), "cut short"));
}

TEST(SharedLibrary, DamagedHeadersAreRefusedOrReadWithinTheFile) {
  const std::string original = fixture_library("branch");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string file = original;
    for (int i = 0; i < 8; ++i) file[random() % 1024] = static_cast<char>(random());
    const auto library = read(file);
    refused += library ? 0 : 1;
    for (const std::string& name : library.value_or(SharedLibrary()).needed)
      ASSERT_TRUE(contains(file, name));
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace gpuready::binary
