#pragma once

#include "model/diagnosis.hpp"
#include "model/fleet_summary.hpp"
#include "model/progress.hpp"
#include "model/report.hpp"

/// Has Slurm or Ansible run gpuready on many machines, and sums up their reports.
namespace gpuready::fleet {

/// What came back from one machine.
struct Answer {
  std::string host;
  std::optional<Report> report;
  /// What Slurm or Ansible know of it. Without a report, the first says why.
  std::vector<Finding> findings = {};
  std::optional<bool> is_changed = {};
};

/// With the cause's own fix.
Finding finding_of(std::string_view cause, Severity severity, const std::string& host,
                   const Message& detail, Strings evidence = {});
Answer no_answer(const std::string& host, std::string_view cause, const Message& detail,
                 Strings evidence = {});

/// From what `report --json` printed there. `errors` is shown if that is no report.
Answer answer_in(const std::string& host, const Value& json, std::string_view errors);

/// Shows how many have answered, and which have not.
void show_waiting(const Strings& waiting, std::size_t all, Progress& progress);

/// `diagnose` for the report's machine, weighed against what the machine found by running.
Diagnosis diagnose_report(const Report& report, bool requires_gpu);

MachineSummary judge(const Answer& answer, bool requires_gpu);

}  // namespace gpuready::fleet
