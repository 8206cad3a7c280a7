#include "fleet/answers.hpp"

#include "catalog/causes.hpp"
#include "diagnose/diagnose.hpp"
#include "model/machine_kinds.hpp"

namespace gpuready::fleet {
namespace {

bool is_error(const Finding& finding) { return finding.severity == Severity::error; }

bool has_cause(const std::vector<Finding>& findings, const std::string& id) {
  return std::ranges::any_of(findings, [&](const Finding& one) { return one.id == id; });
}

/// Whether the step failed in a cuBLAS or cuDNN of the system's, which the Python does not load.
bool is_about_system_library(const Finding& finding, const Proof& proof) {
  return std::ranges::any_of(proof.steps, [&](const Step& step) {
    return name_of(step.id) == finding.subject && step.readings["from_system"].flag() == true;
  });
}

/// The proof's findings that say something new.
std::vector<Finding> news_of_proof(const Report& report, const std::vector<Finding>& known) {
  std::vector<Finding> news;
  for (Finding finding : report.proof->findings) {
    const StepId step = named<StepId>(finding.subject).value_or(StepId::import);
    const bool is_explained =
        has_error(known) &&
        (step == StepId::driver ? report.machine.driver.state != DriverState::working
                                : !is_native(step));
    if (has_cause(known, finding.id) || (is_error(finding) && is_explained)) continue;
    if (report.machine.software && is_about_system_library(finding, *report.proof))
      finding.severity = std::max(finding.severity, Severity::warning);
    news.push_back(std::move(finding));
  }
  return news;
}

/// Puts it after those that are as grave.
void insert_finding(const Finding& finding, Diagnosis& diagnosis) {
  const auto place = std::ranges::count_if(
      diagnosis.findings, [&](const Finding& one) { return one.severity <= finding.severity; });
  diagnosis.findings.insert(diagnosis.findings.begin() + place, finding);
  diagnosis.details.insert(diagnosis.details.begin() + place, {Link::other, finding.message});
  if (!is_error(finding) || diagnosis.verdict == Verdict::broken) return;
  diagnosis.verdict = Verdict::broken;
  diagnosis.headline = finding.message;
}

std::vector<GpuSummary> gpus_of(const Report& report) {
  std::vector<GpuSummary> gpus;
  const std::vector<Step> no_steps;
  for (const Step& step : report.proof ? report.proof->steps : no_steps) {
    for (const Value& gpu : step.readings["gpus"].items()) {
      if (step.id == StepId::driver)
        gpus.push_back({static_cast<int>(gpu["number"].integer().value_or(0)), gpu["name"].text(),
                        StepStatus::skip, gpu["busy"].flag() == true});
    }
    GpuSummary* gpu =
        find_first(gpus, [&](const GpuSummary& one) { return one.number == step.gpu; });
    const bool counts = !report.machine.software || step.readings["from_system"].flag() != true;
    if (gpu == nullptr || step.status == StepStatus::skip || !counts) continue;
    if (gpu->status != StepStatus::fail) gpu->status = step.status;
    if (step.id != StepId::bandwidth) continue;
    const Value& pinned = step.readings["pinned"];
    gpu->rates = {pinned["host_to_device_gb_s"].real(), pinned["device_to_host_gb_s"].real(),
                  step.readings["on_device_gb_s"].real()};
  }
  if (!gpus.empty()) return gpus;
  for (const Gpu& gpu : report.machine.gpus) {
    if (gpu.vendor == Vendor::nvidia) gpus.push_back({static_cast<int>(gpus.size()), gpu.name});
  }
  return gpus;
}

void add_software(const Software& software, MachineSummary& machine) {
  if (software.build() == nullptr || !software.python) return;
  machine.framework = software.framework;
  machine.framework_version = software.build()->version.str();
  auto& packages = machine.packages;
  if (software.python->version) packages.emplace_back("python", software.python->version->str());
  for (const Package& package : software.python->packages)
    packages.emplace_back(package.name, package.version);
  // Of two with one name, the first is imported.
  const auto name = &std::pair<std::string, std::string>::first;
  std::ranges::stable_sort(packages, {}, name);
  const auto is_same = [](const auto& a, const auto& b) { return a.first == b.first; };
  packages.erase(std::unique(packages.begin(), packages.end(), is_same), packages.end());
}

}  // namespace

Finding finding_of(std::string_view cause, Severity severity, const std::string& host,
                   const Message& detail, Strings evidence) {
  return {std::string(cause),
          severity,
          host,
          detail,
          std::move(evidence),
          catalog::cause(cause).on_linux};
}

Answer no_answer(const std::string& host, std::string_view cause, const Message& detail,
                 Strings evidence) {
  return {host, {}, {finding_of(cause, Severity::warning, host, detail, std::move(evidence))}};
}

Answer answer_in(const std::string& host, const Value& json, std::string_view errors) {
  if (auto report = report_from_json(json)) return {host, std::move(*report)};
  if (const Value& error = json["error"]; !error.is_null()) {
    return no_answer(host, "machine-not-checked",
                     say("{} {}", error["message"].text(), error["hint"].text()));
  }
  const std::string last_words = last_lines(errors, 4);
  return no_answer(host, "machine-not-checked", say("No report came back."),
                   last_words.empty() ? Strings() : Strings{last_words});
}

void show_waiting(const Strings& waiting, std::size_t all, Progress& progress) {
  if (waiting.empty()) return;
  progress.line(
      say("{} of {}; waiting for {}", all - waiting.size(), all, some_hosts(waiting)).str());
}

Diagnosis diagnose_report(const Report& report, bool requires_gpu) {
  Diagnosis diagnosis = diagnose::diagnose(catalog::embedded(), report.machine, requires_gpu);
  if (const auto& proof = report.proof) {
    const bool has_trained = has_framework_steps(*proof) && proof->passed() &&
                             (proof->verdict == Verdict::gpu || !requires_gpu);
    // What has run outweighs what its files let one expect.
    for (Finding& finding : diagnosis.findings) {
      if (has_trained) finding.severity = std::max(finding.severity, Severity::warning);
    }
    if (has_trained || (!report.machine.software && !has_error(diagnosis.findings))) {
      diagnosis.verdict = proof->passed() ? proof->verdict : Verdict::unknown;
      if (!has_trained && diagnosis.verdict == Verdict::gpu)
        diagnosis.headline = say("The GPU computes correctly.");
    }
    for (const Finding& finding : news_of_proof(report, diagnosis.findings))
      insert_finding(finding, diagnosis);
  }
  for (const Finding& finding : report.more_findings) insert_finding(finding, diagnosis);
  return diagnosis;
}

MachineSummary judge(const Answer& answer, bool requires_gpu) {
  MachineSummary machine{answer.host, Verdict::unknown, {}};
  machine.is_changed = answer.is_changed;
  if (!answer.report) {
    machine.findings = answer.findings;
    for (const Finding& finding : answer.findings) machine.details.push_back(finding.message);
    return machine;
  }
  const Report& report = *answer.report;
  Diagnosis diagnosis = diagnose_report(report, requires_gpu);
  for (const Finding& finding : answer.findings) insert_finding(finding, diagnosis);
  machine.verdict = diagnosis.verdict;
  for (std::size_t i = 0; i < diagnosis.findings.size(); ++i) {
    // Such a report was made to leave Python out.
    if (diagnosis.findings[i].id == "unreadable" && !report.machine.software &&
        !report.time.empty())
      continue;
    machine.findings.push_back(std::move(diagnosis.findings[i]));
    machine.details.push_back(std::move(diagnosis.details[i].second));
  }
  // Another program holds the GPU, which says nothing of its health.
  const auto is_fault = [](const Finding& one) {
    return is_error(one) && !has(words("gpu-busy", "gpu-out-of-memory"), one.id);
  };
  if (has_error(machine.findings) && std::ranges::none_of(machine.findings, is_fault))
    machine.verdict = Verdict::unknown;
  machine.time = report.time;
  machine.os = report.machine.system.os;
  machine.driver = report.machine.driver.version;
  machine.gpus = gpus_of(report);
  machine.has_trained =
      report.proof && has_framework_steps(*report.proof) && report.proof->passed();
  if (report.machine.software) add_software(*report.machine.software, machine);
  return machine;
}

}  // namespace gpuready::fleet
