#include "inspect/machine.hpp"
#include "machines.hpp"

namespace gpuready::inspect {
namespace {

os::MachineFacts laptop() {
  os::MachineFacts facts;
  facts.architecture = "x86_64";
  facts.displays = {{0x8086, 0x591B}, {0x10DE, 0x1C8D}};
  return facts;
}

DriverAnswers failing_with(int status) {
  return {cuda::DriverReport{v("12.2"), status, "", {}}, "", {}, {}};
}

TEST(Snapshot, AGpuWithoutADriverIsNamedFromTheBus) {
  const Snapshot machine = snapshot_of(laptop(), {});
  EXPECT_EQ(main_gpu(machine)->name, "GeForce GTX 1050 Mobile");
  EXPECT_EQ(main_gpu(machine)->memory, std::nullopt);
  EXPECT_EQ(machine.driver.state, DriverState::missing);
}

TEST(Snapshot, TheDriversGpuReplacesTheBuses) {
  DriverAnswers answers = failing_with(0);
  answers.cuda->devices = {{"GeForce GTX 1050", v("6.1"), 4096 * mebibyte}};
  const Snapshot machine = snapshot_of(laptop(), answers);
  EXPECT_EQ(machine.gpus.size(), 2U);
  EXPECT_EQ(main_gpu(machine)->memory, 4096 * mebibyte);
}

TEST(Snapshot, AStubOrIdleDriverIsNoSignOfAGpu) {
  for (const int status : {34, 100})
    EXPECT_TRUE(snapshot_of({}, failing_with(status)).gpus.empty());
  const Snapshot mismatch = snapshot_of({}, failing_with(803));
  EXPECT_NE(main_gpu(mismatch), nullptr);
  EXPECT_FALSE(planned(mismatch).plan);
}

TEST(Snapshot, SurvivesBeingSaved) {
  Snapshot machine = snapshot_of(laptop(), failing_with(999));
  machine.system.avx = false;
  machine.hidden_by = "";
  const std::string text = to_json_text(to_json(machine));
  EXPECT_EQ(to_json_text(to_json(snapshot_from_json(parse_json(text).value()).value())), text);
  EXPECT_TRUE(mentions(text, "\"glibc\": null"));
}

TEST(Description, TakesDeviceManagersDriverNumberAndRefusesACudaVersion) {
  const auto driver = [](const char* typed) {
    return read_machine(catalog::embedded(), {"GTX 1050", typed, Os::windows}, {});
  };
  EXPECT_EQ(driver("27.21.14.5671")->driver.version->str(), "456.71");
  EXPECT_EQ(driver("31.0.15.3209")->driver.version->str(), "532.09");
  EXPECT_TRUE(mentions(error_of(driver("11.2")), "not the CUDA version"));
}

}  // namespace
}  // namespace gpuready::inspect
