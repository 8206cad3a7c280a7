#include "model/fleet_summary.hpp"

#include "model/report.hpp"

namespace gpuready {
namespace {

Value gpu_json(const GpuSummary& gpu) {
  Value json = Value::object({{"number", gpu.number},
                              {"name", gpu.name},
                              {"status", name_of(gpu.status)},
                              {"busy", gpu.is_busy}});
  for (std::size_t i = 0; i < gpu.rates.size(); ++i)
    json.add(std::string(names_of(CopyDirection{}).at(i)) + "_gb_s", gpu.rates.at(i));
  return json;
}

Value machine_json(const MachineSummary& machine) {
  Value gpus = Value::list();
  for (const GpuSummary& gpu : machine.gpus) gpus.push(gpu_json(gpu));
  Value framework;
  if (machine.framework)
    framework = Value::object(
        {{"name", name_of(*machine.framework)}, {"version", machine.framework_version}});
  return Value::object({{"host", machine.host},
                        {"verdict", name_of(machine.verdict)},
                        {"findings", to_json(machine.findings)},
                        {"time", machine.time.empty() ? Value() : machine.time},
                        {"driver", machine.driver},
                        {"framework", framework},
                        {"gpus", gpus},
                        {"trained", machine.has_trained},
                        {"changed", machine.is_changed}});
}

}  // namespace

Strings FleetSummary::hosts_with(Verdict verdict) const {
  Strings hosts;
  for (const MachineSummary& machine : machines) {
    if (machine.verdict == verdict) hosts.push_back(machine.host);
  }
  return hosts;
}

void add_to_json(const FleetSummary& summary, Value& json) {
  Value machines = Value::list();
  for (const MachineSummary& machine : summary.machines) machines.push(machine_json(machine));
  Value groups = Value::list();
  for (const CauseGroup& group : summary.groups) {
    const Value fix =
        Value::object({{"summary", group.fix.summary}, {"commands", group.fix.commands}});
    groups.push(Value::object(
        {{"id", group.id}, {"title", group.title}, {"hosts", group.hosts}, {"fix", fix}}));
  }
  Value differences = Value::list();
  for (const Difference& one : summary.differences) {
    differences.push(Value::object({{"kind", name_of(one.kind)},
                                    {"subject", one.subject},
                                    {"value", one.value.empty() ? Value() : one.value},
                                    {"usual", one.usual.empty() ? Value() : one.usual},
                                    {"hosts", one.hosts},
                                    {"message", one.message}}));
  }
  json.add("time", utc_text(summary.time));
  json.add("machines", std::move(machines));
  json.add("groups", groups);
  json.add("differences", differences);
  json.add("passed_over", summary.passed_over);
}

Value summary_document() { return Value::object({{"schema", 1}, {"gpuready", "summary"}}); }

}  // namespace gpuready
