#include "model/finding.hpp"

namespace gpuready {

bool has_error(const std::vector<Finding>& findings) {
  return find_first(findings, [](const Finding& f) { return f.severity == Severity::error; }) !=
         nullptr;
}

Value to_json(const std::vector<Finding>& findings) {
  Value json = Value::list();
  for (const Finding& finding : findings) {
    const Value fix =
        Value::object({{"summary", finding.fix.summary}, {"commands", finding.fix.commands}});
    json.push(Value::object({{"id", finding.id},
                             {"severity", name_of(finding.severity)},
                             {"subject", finding.subject},
                             {"message", finding.message},
                             {"evidence", finding.evidence},
                             {"fix", fix}}));
  }
  return json;
}

}  // namespace gpuready
