#include "jobs/failure_notes.hpp"

#include "catalog/causes.hpp"
#include "explain/explain.hpp"
#include "inspect/machine.hpp"
#include "install/conflicts.hpp"
#include "model/proof.hpp"

namespace gpuready::jobs {

std::optional<explain::Ending> ending_of(const std::optional<os::Exit>& exit) {
  if (!exit || !exit->crashed()) return std::nullopt;
  return explain::Ending{exit->code, exit->kind == os::Exit::Kind::signalled};
}

Explanation explain_child(std::string_view output, std::optional<os::Exit> exit) {
  return explain::explain_output(output, inspect::own_package_os(), ending_of(exit));
}

Error with_cause(Error error) {
  if (error.output.empty() || install::is_refusal(error.output)) return error;
  const Explanation explanation = explain_child(error.output + '\n' + error.message.english());
  if (explanation.verdict != Verdict::broken) return error;
  const Explanation::Part& root = explanation.parts.front();
  const Message note = say("{} {}", root.heading, root.finding.fix.summary);
  error.hint = error.hint.empty() ? note : say("{} {}", note, error.hint);
  return error;
}

void complete_findings(std::vector<Finding>& findings, const std::string& transcript) {
  constexpr auto vague =
      words("import-failed", "computation-failed", "native-crash", "gpu-not-listed", "ran-on-cpu");
  for (Finding& finding : findings) {
    const auto step = named<StepId>(finding.subject);
    if (has(vague, finding.id)) {
      // An illegal instruction in a native check is not the framework's AVX fault.
      std::string output = join(finding.evidence, "\n");
      if (!step || !is_native(*step))
        output = join({transcript, output, finding.message.english()}, "\n");
      const Explanation explanation = explain_child(output);
      if (const Finding* cause = explanation.cause();
          cause != nullptr && cause->severity == Severity::error && !has(vague, cause->id)) {
        finding = {cause->id,
                   finding.severity,
                   finding.subject,
                   cause->message,
                   finding.evidence.empty() ? cause->evidence : finding.evidence,
                   cause->fix};
      }
    }
    const auto* cause = catalog::find_cause(finding.id);
    if (cause != nullptr && finding.fix.summary.empty()) {
      finding.message = say("{}. {}", finding.message, cause->meaning);
      finding.fix = cause->fix(inspect::own_package_os());
    }
  }
}

}  // namespace gpuready::jobs
