#include "fleet/answers.hpp"
#include "fleet/slurm_nodes.hpp"
#include "fleet/summary.hpp"
#include "machines.hpp"
#include "plan/many_machines.hpp"

namespace gpuready {
namespace {

using fleet::Node;

Node node_from(const std::string& state, const std::string& gpus = "gpu:2",
               const std::string& used = "gpu:0") {
  return fleet::nodes_in(
             {"n1|gpu|up|" + state + '|' + gpus + '|' + used + "|0/4/0/4|900|(null)|none"})
      .at(0);
}

TEST(SlurmNodes, CountsGpusHoweverTheyAreListed) {
  const Node mixed = node_from("mixed", "gpu:a100:4(S:0,1),mps:200,gpu:t4:no_consume:2",
                               "gpu:a100:3(IDX:0,2-3),gpu:t4:0(IDX:N/A),mps:0");
  EXPECT_EQ(mixed.gpus, 6U);
  EXPECT_EQ(mixed.free_gpus, 3U);
  EXPECT_EQ(mixed.gpu_types, (Strings{"a100", "t4"}));
  EXPECT_EQ(node_from("mixed", "gpu:2(S:0)", "gpu:(null):2(IDX:0-1)").state, Node::State::busy);
}

TEST(SlurmNodes, GivesAJobOnlyToANodeThatIsUp) {
  for (const char* state : {"idle", "mixed", "mixed-", "completing"})
    EXPECT_EQ(node_from(state).state, Node::State::free) << state;
  for (const char* state : {"idle*", "drained", "draining", "down~", "fail", "inval", "unknown"})
    EXPECT_EQ(node_from(state).state, Node::State::down) << state;
  for (const char* state : {"idle~", "idle#", "blocked"})
    EXPECT_EQ(node_from(state).state, Node::State::busy) << state;
  for (const char* state : {"reserved", "maint", "mixed$"})
    EXPECT_EQ(node_from(state).state, Node::State::skipped) << state;
}

TEST(SlurmNodes, LeavesOutNodesWithoutGpusAndJoinsPartitions) {
  const auto nodes =
      fleet::nodes_in({"sinfo: a warning", "c1|cpu|up|idle|(null)|gpu:0|0/4/0/4|900|(null)|none",
                       "g1|old|down|idle|gpu:1|gpu:0|0/4/0/4|900|(null)|none",
                       "g1|new|up|idle|gpu:1|gpu:0|0/4/0/4|900|(null)|none",
                       "g1|usual*|up|idle|gpu:1|gpu:0|0/4/0/4|900|(null)|none",
                       "g2|old|down|idle|gpu:1|gpu:0|0/4/0/4|900|(null)|none"});
  ASSERT_EQ(nodes.size(), 2U);
  EXPECT_EQ(nodes[0].partitions, (Strings{"usual", "new"}));
  EXPECT_EQ(nodes[1].state, Node::State::skipped);
}

plan::JointPlan joint_plan(const std::vector<Snapshot>& machines, const Wishes& wishes = {}) {
  MachineKinds kinds;
  for (const Snapshot& one : machines) add_machine(one.gpus.at(0).name, one, kinds);
  plan::Request request{wishes, {}, {}, {}};
  return plan::recommend_for_all(catalog::embedded(), kinds, request).value();
}

TEST(JointPlan, IsOneThatEachMachineWouldTakeAndNoneNewerIs) {
  std::vector<Snapshot> machines;
  for (const auto& [gpu, driver] : {std::pair("K80", "470.57"),
                                    {"M40", "535.183"},
                                    {"V100", "450.80"},
                                    {"A100", "525.105"},
                                    {"H100", "535.183"},
                                    {"H200", "580.65"},
                                    {"RTX 5090", "570.133"}})
    machines.push_back(machine(Os::linux, gpu, driver));
  for (std::size_t i = 0; i < machines.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const auto fits_both = [&](const Wishes& wishes) {
        return planned(machines[i], wishes).plan && planned(machines[j], wishes).plan;
      };
      const auto plan = joint_plan({machines[i], machines[j]}).recommendation.plan;
      SCOPED_TRACE(machines[i].gpus[0].name + " and " + machines[j].gpus[0].name);
      EXPECT_TRUE(!plan || fits_both(wishes_for(*plan)));
      for (int minor = plan ? plan->release.version[1] + 1 : 0; minor <= 22; ++minor)
        EXPECT_FALSE(fits_both(wish("2." + std::to_string(minor)))) << minor;
    }
  }
}

TEST(JointPlan, NamesEveryMachineInTheWayAndNoOther) {
  const auto joint =
      joint_plan({machine(Os::linux, "RTX 5090", "580.65"), machine(Os::linux, "K80", "470.57"),
                  machine(Os::linux, "A100", "580.65"), machine(Os::linux, "M40", "none")});
  EXPECT_FALSE(joint.recommendation.plan);
  ASSERT_EQ(joint.holding_back.size(), 2U);
  EXPECT_EQ(joint.holding_back[0].hosts, Strings{"Tesla M40"});
  EXPECT_EQ(joint.holding_back[1].hosts, Strings{"Tesla K80"});
  EXPECT_FALSE(
      joint_plan({machine(Os::linux, "A100", "580.65"), machine(Os::windows, "T4", "580.88")})
          .recommendation.plan);
}

TEST(JointPlan, IsNotHeldBackByACardThatOnlyDrivesAScreen) {
  Snapshot desktop = machine(Os::linux, "RTX 5090", "580.65");
  desktop.gpus.push_back(machine(Os::linux, "Quadro K620", "580.65").gpus[0]);
  const auto joint = joint_plan({desktop, machine(Os::linux, "A100", "580.65")});
  EXPECT_EQ(joint.recommendation.plan.value().left_out, Strings{"Quadro K620"});
  EXPECT_TRUE(joint.holding_back.empty());
}

MachineSummary broken_by(const std::string& host, const Strings& command) {
  const Finding finding{
      "cudnn-missing", Severity::error, {}, {}, {}, {say("Put them back."), {command}}};
  return {host, Verdict::broken, {finding}, {Message()}};
}

TEST(FleetSummary, GivesAGroupNoFixThatNamesOneMachinesFolders) {
  const Strings own = {"gpuready", "doctor", "--python", "/home/a/python", "--fix"};
  const auto fix_with = [&](const Strings& other) {
    return fleet::sum_up({broken_by("a", own), broken_by("b", other)}).groups.at(0).fix;
  };
  EXPECT_EQ(fix_with(own).commands, std::vector<Strings>{own});
  EXPECT_FALSE(
      has(fix_with({"gpuready", "doctor", "--python", "/home/b/python", "--fix"}).commands, own));
}

TEST(FleetSummary, HoldsAGpuAgainstItsOwnModelAndSaysWhenItWasBusy) {
  std::vector<MachineSummary> machines(4);
  for (MachineSummary& one : machines)
    one.gpus = {{0, "A100", StepStatus::pass, false, {25, 25, 1300}}};
  machines[0].gpus[0] = {0, "A100", StepStatus::pass, true, {24, 25, 600}};
  machines[1].gpus[0] = {0, "T4", StepStatus::pass, false, {12, 12, 240}};
  const auto found = fleet::sum_up(machines).differences;
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(
      found[0].message.english(),
      "GPU 0 is slow: copies within it reach 600.0 GB/s, and 1300.0 on the usual A100; another "
      "program was using it");
}

TEST(NamedReport, ReadsBackAsItWasWritten) {
  Proof proof;
  proof.steps = {{StepId::kernel,
                  StepStatus::fail,
                  Device::gpu,
                  1.5,
                  14,
                  say("not reached"),
                  {},
                  1,
                  Value::object({{"x", 1}})}};
  proof.findings = broken_by("a", {"gpuready", "watch"}).findings;
  const Report report{"n1", "2027-01-31T08:00:00Z", machine(Os::linux, "A100", "580.65"),
                      proof.findings, proof};
  Value written = Value::object();
  add_to_json(report, written);
  Value again = Value::object();
  add_to_json(report_from_json(written).value(), again);
  EXPECT_EQ(to_json_text(again), to_json_text(written));
  EXPECT_EQ(fleet::judge({"n1", report}, false).verdict, Verdict::broken);
}

}  // namespace
}  // namespace gpuready
