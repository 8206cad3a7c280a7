#include "jobs/fleet.hpp"

#include <atomic>
#include <future>

#include "base/language.hpp"
#include "fleet/summary.hpp"
#include "inspect/saved_machine.hpp"
#include "model/machine_kinds.hpp"
#include "model/stored.hpp"
#include "os/awake.hpp"
#include "os/process.hpp"

namespace gpuready::jobs {
namespace {

using namespace std::chrono_literals;

Result<fleet::Answer> answer_in_file(const std::string& file) {
  TRY_SET(const std::string bytes, os::read_file(file));
  const Value json = parse_json(bytes).value_or(Value());
  if (auto answer = fleet::answer_of_role(json)) return *answer;
  Result<Report> report = report_from_json(json);
  if (!report) report = inspect::report_in(bytes);
  if (!report) return unusable_file(file, report.error());
  return fleet::Answer{report->host.empty() ? inspect::host_by_file(file) : report->host,
                       std::move(*report)};
}

MachineSummary judge_file(const std::string& file, bool requires_gpu) {
  Result<fleet::Answer> answer = answer_in_file(file);
  if (!answer)
    answer =
        fleet::no_answer(inspect::host_by_file(file), "report-damaged", answer.error().message);
  return fleet::judge(*answer, requires_gpu);
}

std::string language_option() { return "--lang=" + std::string(tag_of(current_language())); }

/// The words for `report` that choose the Python.
Strings words_for(const NamedReportRequest& request) {
  Strings words = {language_option()};
  const PythonRequest& python = request.python;
  if (!request.has_python) words.emplace_back("--no-python");
  if (python.name) words.push_back(*python.name);
  if (python.path) words.push_back("--python=" + *python.path);
  if (python.framework) words.push_back("--framework=" + std::string(name_of(*python.framework)));
  if (python.project) words.push_back("--project=" + *python.project);
  return words;
}

std::chrono::seconds time_limit_of(const FleetRequest& request) {
  // On an old build, the driver compiles the framework's code first.
  return request.time_limit.value_or(request.report.proof == ProofDepth::full ? 1800s : 180s);
}

}  // namespace

Result<Report> load_report(const std::string& file) {
  TRY_SET(fleet::Answer answer, answer_in_file(file));
  if (!answer.report)
    return bad_input(say("Cannot use {}: {}", file, answer.findings.front().message));
  answer.report->host = answer.host;
  append(answer.report->more_findings, answer.findings);
  return std::move(*answer.report);
}

Result<FleetSummary> sum_up_saved(const Strings& places, bool requires_gpu) {
  TRY_SET(const inspect::ReportFiles found, inspect::find_reports(places));
  std::vector<MachineSummary> machines(found.files.size());
  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    for (std::size_t i = 0; (i = next++) < machines.size() && !os::interrupted();)
      machines[i] = judge_file(found.files[i], requires_gpu);
  };
  constexpr unsigned most_threads = 4;
  std::vector<std::future<void>> readers;
  for (unsigned i = 1; i < std::min(std::thread::hardware_concurrency(), most_threads); ++i)
    readers.push_back(std::async(std::launch::async, read_some));
  read_some();
  for (std::future<void>& reader : readers) reader.get();
  TRY(os::check_interrupt());
  FleetSummary summary = fleet::sum_up(std::move(machines));
  summary.passed_over = found.passed_over;
  return summary;
}

fleet::NodeWork work_on_node(const FleetRequest& request) {
  const ProofDepth depth = request.report.proof;
  Strings arguments = {"report", "--named", "--json", "--proof=" + std::string(name_of(depth))};
  append(arguments, words_for(request.report));
  return {arguments, time_limit_of(request), depth == ProofDepth::full ? 8192U : 2048U};
}

Result<FleetSummary> check_through_slurm(const FleetRequest& request, fleet::SlurmWishes wishes,
                                         const Context& context) {
  wishes.may_use_own_job = true;
  TRY_SET(const fleet::Slurm slurm, fleet::Slurm::open(wishes, context.environment));
  FleetRequest on_nodes = request;
  if (PythonRequest& python = on_nodes.report.python; request.report.has_python) {
    TRY_SET(python.path, choose_python(python, Prefer::own_environment, context.environment));
    python.name.reset();
  }
  std::vector<fleet::Candidates> jobs;
  for (const fleet::Node& node : slurm.nodes()) jobs.push_back({&node});
  std::vector<MachineSummary> machines;
  TRY(as_task(context.progress, say("Check each node"), [&] {
    return slurm.run(jobs, work_on_node(on_nodes), context.progress, [&](const fleet::Answer& one) {
      machines.push_back(fleet::judge(one, request.requires_gpu));
    });
  }));
  return fleet::sum_up(std::move(machines));
}

Result<FleetSummary> work_through_ansible(const FleetRequest& request,
                                          const std::optional<HostSetup>& setup,
                                          const fleet::AnsibleWishes& wishes,
                                          const Context& context) {
  fleet::RoleWork work{request.report.proof == ProofDepth::full ? "verify" : "check",
                       words_for(request.report)};
  work.time_limit = time_limit_of(request);
  if (setup) {
    work = {"setup",       {language_option()}, setup->arguments,
            setup->bundle, setup->lock,         request.time_limit.value_or(2h)};
    work.setup_arguments.push_back(language_option());
  }
  TRY_SET(const Strings hosts, fleet::hosts_in(wishes, context.environment));
  if (setup && !wishes.only_checks) {
    TRY(context.confirm(go_ahead({say("Copy gpuready to {}", some_hosts(hosts, 10)),
                                  say("Plan, install and prove an environment on each")})));
  }
  const os::StayAwake awake;
  std::vector<MachineSummary> machines;
  const auto keep = [&](const fleet::Answer& answer) {
    machines.push_back(fleet::judge(answer, request.requires_gpu));
  };
  TRY(as_task(context.progress,
              setup && !wishes.only_checks ? say("Set up each host") : say("Check each host"), [&] {
                return fleet::run_role(wishes, hosts, work, context.environment, context.progress,
                                       keep);
              }));
  return fleet::sum_up(std::move(machines));
}

}  // namespace gpuready::jobs
