#include "os/process.hpp"
#include "support.hpp"

namespace gpuready::os {
namespace {

using Files = InFolder;

TEST_F(Files, WritingReplacesTheFileAndLeavesNoDraft) {
  put("a/b.txt", "old");
  put("a/b.txt", "新");
  EXPECT_EQ(read_file(path("a/b.txt")).value(), "新");
  EXPECT_EQ(names_in(path("a")), Strings{"b.txt"});
}

TEST_F(Files, PathsLongerThan260CharactersWork) {
  const std::string deep = std::string(150, 'a') + "/" + std::string(150, 'b') + "/file";
  put(deep, "12345");
  EXPECT_EQ(size_of_tree(path()), 5U);
  EXPECT_TRUE(remove_tree(path()));
  EXPECT_FALSE(exists(path()));
}

TEST_F(Files, ErrorsNameTheFile) {
  put("folder/file");
  EXPECT_TRUE(mentions(error_of(read_file(path("absent"))), "absent"));
  EXPECT_TRUE(mentions(error_of(read_file(path("folder"))), "is a folder"));
  EXPECT_TRUE(
      mentions(error_of(write_file(path("folder/file/below"), "")), "Cannot make the folder"));
}

TEST_F(Files, ALockHasOneHolderAtATime) {
  auto first = FileLock::try_take(path("lock")).value();
  EXPECT_TRUE(first);
  EXPECT_FALSE(FileLock::try_take(path("lock")).value());
  first.reset();
  EXPECT_TRUE(FileLock::try_take(path("lock")).value());
}

TEST_F(Files, AFolderThatIsNotMadeYetHasItsParentsDrive) {
  EXPECT_TRUE(on_same_volume(path("not/yet"), system_temporary_folder()));
  EXPECT_GT(volume_of(path("not/yet"))->free_bytes, 0U);
}

TEST_F(Files, WithinGoesByWholeNames) {
  EXPECT_TRUE(is_within(path("a/b"), path("a")));
  EXPECT_FALSE(is_within(path("ab"), path("a")));
}

TEST_F(Files, ProgramsAreFoundOnlyThroughAbsoluteEntriesOfPath) {
  put("bin/" + program_file("tool"));
  Environment environment;
  environment.set("PATH", ".");
  EXPECT_FALSE(find_program("unit_tests", environment));
  environment.prepend_to_path(path("bin"));
  EXPECT_EQ(find_program("tool", environment), path("bin/" + program_file("tool")));
}

Command child(Strings arguments) {
  arguments.insert(arguments.begin(), built(program_file("test_child")));
  return {arguments, Environment::of_this_process(), {}, std::chrono::seconds(120)};
}

TEST(Process, ArgumentsArriveUnchanged) {
  const Strings awkward = {"",     "a b",   "\"",     "\\",  "a b\\",
                           "\\\"", "$HOME", "%PATH%", "&;*", "中文"};
  Strings arguments = {"echo"};
  append(arguments, awkward);
  EXPECT_EQ(run(child(arguments))->output, join(awkward, "|"));
}

TEST(Process, VariablesArriveUnchanged) {
  Command command = child({"variable", "GREETING"});
  command.environment.set("GREETING", "你好 = x");
  EXPECT_EQ(run(command)->output, "你好 = x");
}

TEST(Process, EveryLineOfBothStreamsIsSeen) {
  int lines = 0;
  const auto outcome = run(child({"flood"}), {[&](std::string_view) { ++lines; }, {}});
  EXPECT_EQ(lines, 10000);
  EXPECT_LE(outcome->transcript.size(), 2 * mebibyte);
}

TEST(Process, AnExitCodeIsNotACrash) {
  const Exit exit = run(child({"fail"}))->exit;
  EXPECT_FALSE(exit.crashed());
  EXPECT_EQ(exit.describe().str(), "exited with code 7");
}

TEST(Process, ACrashIsRecognised) {
  const Exit exit = run(child({"crash"}))->exit;
  EXPECT_TRUE(exit.crashed());
  EXPECT_TRUE(exit.by_illegal_instruction());
}

TEST(Process, AHangEndsAtTheTimeLimit) {
  Command command = child({"sleep"});
  command.time_limit = std::chrono::seconds(1);
  EXPECT_EQ(run(command)->exit.kind, Exit::Kind::timed_out);
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_TRUE(mentions(error_of(run({{built("absent")}, {}, {}, {}})), "Cannot start"));
}

}  // namespace
}  // namespace gpuready::os
