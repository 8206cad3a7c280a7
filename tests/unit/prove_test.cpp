#include "prove/judge.hpp"
#include "support.hpp"

namespace gpuready::prove {
namespace {

Observation saw(StepId id, std::string_view report) {
  return {id, parse_json(report).value(), std::nullopt, "", 1};
}

/// The numbers are those of a real TensorFlow.
std::vector<Observation> good_run(const std::string& device) {
  const std::string end = R"(], "device": ")" + device + "\"}";
  return {saw(StepId::import, R"({"version": "2.10.1"})"),
          saw(StepId::list_devices,
              device == "gpu" ? R"({"gpus": ["GTX 1050"]})" : R"({"gpus": [], "cuda": true})"),
          saw(StepId::matmul, R"({"values": [22, 28, 49, 64)" + end),
          saw(StepId::house_price, R"({"values": [14.05)" + end),
          saw(StepId::convolution, R"({"values": [0.529, 0.486)" + end)};
}

std::string outcome(const std::vector<Observation>& run, Expect expect) {
  const Proof proof = judge(run, expect);
  Strings words = {std::string(name_of(proof.verdict))};
  for (const Step& step : proof.steps) words.emplace_back(name_of(step.status));
  for (const Finding& finding : proof.findings) words.push_back(finding.id);
  return join(words, " ");
}

TEST(Judge, RightValuesOnTheRightDevicePass) {
  EXPECT_EQ(outcome(good_run("gpu"), Expect::gpu), "gpu pass pass pass pass pass");
  EXPECT_EQ(outcome(good_run("cpu"), Expect::either), "cpu-only pass pass pass pass pass");
}

TEST(Judge, WorkOnTheCpuFailsAPlanForTheGpu) {
  EXPECT_EQ(outcome(good_run("cpu"), Expect::gpu),
            "cpu-only pass fail fail fail fail gpu-not-listed");
  auto run = good_run("gpu");
  run[4] = good_run("cpu")[4];
  EXPECT_EQ(outcome(run, Expect::gpu), "cpu-only pass pass pass pass fail ran-on-cpu");
}

TEST(Judge, WrongMissingAndNonFiniteValuesFail) {
  for (const char* values : {"[0.529, 0.529]", "[0.529]", "[0.529, null]", "[0, 0]"}) {
    auto run = good_run("gpu");
    run[4] =
        saw(StepId::convolution, std::string(R"({"device": "gpu", "values": )") + values + "}");
    EXPECT_EQ(outcome(run, Expect::gpu), "broken pass pass pass pass fail wrong-result") << values;
  }
}

TEST(Judge, ACrashKeepsItsLastWords) {
  auto run = good_run("gpu");
  run[4] = {StepId::convolution,
            {},
            os::Exit{os::Exit::Kind::exited, 0xC0000409},
            "Could not locate zlibwapi.dll\n",
            1};
  const Finding finding = judge(run, Expect::gpu).findings.at(0);
  EXPECT_EQ(finding.id, "native-crash");
  EXPECT_TRUE(mentions(finding.message.str(), "0xC0000409"));
  EXPECT_EQ(finding.evidence, Strings{"Could not locate zlibwapi.dll"});
}

TEST(Judge, AFailedImportSkipsTheRestAndNamesTheInnerError) {
  const Observation wrapped = saw(
      StepId::import,
      R"({"error": "ImportError: Traceback:\n  File x\nImportError: no libcublas.so.9.0\n\nSee the docs"})");
  EXPECT_EQ(outcome({wrapped}, Expect::cpu), "broken fail skip skip skip skip import-failed");
  EXPECT_EQ(judge({wrapped}, Expect::cpu).steps[0].detail.str(),
            "ImportError: no libcublas.so.9.0");
}

TEST(Judge, ARunThatStopsShortDoesNotPass) {
  auto run = good_run("gpu");
  run.pop_back();
  EXPECT_FALSE(judge(run, Expect::gpu).passed());
}

}  // namespace
}  // namespace gpuready::prove
