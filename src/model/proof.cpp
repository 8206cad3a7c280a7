#include "model/proof.hpp"

#include <cmath>

namespace gpuready {

void add_to_json(const Proof& proof, Value& json) {
  Value steps = Value::list();
  for (const Step& step : proof.steps) {
    steps.push(Value::object({{"id", name_of(step.id)},
                              {"status", name_of(step.status)},
                              {"device", name_of(step.device)},
                              {"seconds", std::round(step.seconds * 1000) / 1000},
                              {"value", step.value},
                              {"detail", step.detail}}));
  }
  json.add("verdict", name_of(proof.verdict));
  json.add("findings", to_json(proof.findings));
  json.add("steps", steps);
}

}  // namespace gpuready
