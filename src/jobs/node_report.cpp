#include "jobs/node_report.hpp"

#include "fleet/answers.hpp"
#include "inspect/machine.hpp"
#include "jobs/verify.hpp"

namespace gpuready::jobs {
namespace {

bool lacks_environment(const std::optional<std::string>& name, const os::Environment& environment) {
  if (!name || !store::check_name(*name)) return false;
  const auto home = store::Home::find(environment);
  const auto found = home ? home->installation(*name) : std::nullopt;
  return !found || !found->manifest;
}

Result<> add_python(PythonRequest python, const os::Environment& environment, Report& report) {
  python.project.reset();
  TRY_SET(Examination seen, examine({python}, environment));
  report.machine = std::move(seen.machine);
  // These are drawn from the environment's manifest, which a snapshot does not hold.
  std::ranges::copy_if(
      seen.diagnosis.findings, std::back_inserter(report.more_findings),
      [](const Finding& one) { return has(words("bridge-damaged", "upgrade-needed"), one.id); });
  return {};
}

}  // namespace

Result<Report> make_named_report(const NamedReportRequest& request, const Context& context) {
  const os::Environment& environment = context.environment;
  Report report{environment.get("SLURMD_NODENAME").value_or(os::host_name()),
                utc_text(std::chrono::system_clock::now()),
                {}};
  const bool is_missing = lacks_environment(request.python.name, environment);
  if (is_missing) {
    report.more_findings = {
        fleet::finding_of("environment-missing", Severity::error, *request.python.name,
                          say("There is no environment called {}.", *request.python.name))};
  }
  if (request.has_python && !is_missing) {
    TRY(add_python(request.python, environment, report));
  } else {
    TRY_SET(report.machine, inspect::read_machine(catalog::embedded(), {}, environment));
  }
  if (request.proof == ProofDepth::none) return report;

  const auto& software = report.machine.software;
  const bool has_framework = software && software->build() != nullptr;
  ProofRequest proof;
  if (has_framework)
    proof.python = {{}, software->python->path, request.python.framework, request.python.project};
  TRY_SET(Verification verified,
          (request.proof == ProofDepth::full && has_framework ? verify : verify_natively)(proof,
                                                                                          context));
  report.proof = std::move(verified.proof);
  return report;
}

}  // namespace gpuready::jobs
