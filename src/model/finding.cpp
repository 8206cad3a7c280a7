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

std::vector<Finding> findings_from_json(const Value& json) {
  std::vector<Finding> findings;
  for (const Value& finding : json.items()) {
    Fix fix{to_message(finding["fix"]["summary"].text()), {}};
    for (const Value& command : finding["fix"]["commands"].items()) {
      if (!command.texts().empty()) fix.commands.push_back(command.texts());
    }
    findings.push_back({finding["id"].text(),
                        named<Severity>(finding["severity"].text()).value_or(Severity::error),
                        finding["subject"].text(), to_message(finding["message"].text()),
                        finding["evidence"].texts(), fix});
  }
  return findings;
}

}  // namespace gpuready
