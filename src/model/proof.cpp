#include "model/proof.hpp"

#include <cmath>

namespace gpuready {

std::vector<StepId> steps_between(StepId first, StepId last) {
  std::vector<StepId> steps;
  for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i)
    steps.push_back(static_cast<StepId>(i));
  return steps;
}

void add_to_json(const Proof& proof, Value& json) {
  Value steps = Value::list();
  for (const Step& step : proof.steps) {
    steps.push(Value::object({{"id", name_of(step.id)},
                              {"status", name_of(step.status)},
                              {"device", name_of(step.device)},
                              {"seconds", std::round(step.seconds * 1000) / 1000},
                              {"value", step.value},
                              {"detail", step.detail},
                              {"gpu", step.gpu},
                              {"readings", step.readings}}));
  }
  json.add("verdict", name_of(proof.verdict));
  json.add("findings", to_json(proof.findings));
  json.add("steps", steps);
  json.add("remarks", proof.remarks);
}

std::optional<Proof> proof_from_json(const Value& json) {
  if (json["steps"].items().empty()) return std::nullopt;
  Proof proof;
  proof.verdict = named<Verdict>(json["verdict"].text()).value_or(Verdict::unknown);
  proof.findings = findings_from_json(json["findings"]);
  for (const Value& step : json["steps"].items()) {
    // A gpuready of another version may have other steps.
    const auto id = named<StepId>(step["id"].text());
    if (!id) continue;
    Step& read = proof.steps.emplace_back();
    read.id = *id;
    read.status = named<StepStatus>(step["status"].text()).value_or(StepStatus::fail);
    read.device = named<Device>(step["device"].text()).value_or(Device::cpu);
    read.seconds = step["seconds"].real().value_or(0);
    read.value = step["value"].real();
    read.detail = to_message(step["detail"].text());
    if (const auto gpu = step["gpu"].integer()) read.gpu = static_cast<int>(*gpu);
    read.readings = step["readings"];
  }
  return proof;
}

bool has_framework_steps(const Proof& proof) {
  return !std::ranges::all_of(proof.steps, is_native, &Step::id);
}

bool only_imports_failed(const Proof& proof) {
  return !proof.passed() && std::ranges::all_of(proof.findings, [](const Finding& one) {
    return one.severity != Severity::error || one.subject == name_of(StepId::imports);
  });
}

}  // namespace gpuready
