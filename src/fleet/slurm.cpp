#include "fleet/slurm.hpp"

#include "base/lists.hpp"
#include "base/sha256.hpp"
#include "os/machine.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"

namespace gpuready::fleet {
namespace {

using namespace std::chrono_literals;

/// Each is a process here, and a cluster may limit how many jobs one user has.
constexpr std::size_t most_jobs_at_once = 64;

Result<std::string> find_slurm_program(const char* name, const os::Environment& environment) {
  if (const auto found = os::find_program(name, environment)) return *found;
  return bad_input(say("Slurm's {} is not on PATH.", name),
                   say("Run this on the cluster's login node."));
}

Result<Strings> ask_sinfo(const Strings& options, const os::Environment& environment) {
  TRY_SET(const std::string sinfo, find_slurm_program("sinfo", environment));
  os::Command command{{sinfo, "--noheader"}, environment, {}, 60s};
  append(command.arguments, options);
  Strings lines;
  const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
  TRY_SET(const os::Outcome outcome, os::run(command, {keep, {}}));
  if (outcome.exit.succeeded()) return lines;
  return fail(say("Slurm's sinfo {}.", outcome.exit.describe()), {},
              last_lines(outcome.transcript, 4));
}

/// srun would take the variables of a job that this program runs in for its own options.
os::Environment without_job(const os::Environment& environment) {
  constexpr auto kept = words("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_ACCOUNT",
                              "SLURM_QOS", "SLURM_RESERVATION");
  os::Environment clean = environment;
  for (const auto& [name, value] : environment.variables()) {
    if (name.starts_with("SLURM") && !has(kept, name)) clean.unset(name);
  }
  // It counts this machine's GPUs, and says nothing of a node's.
  clean.unset("CUDA_VISIBLE_DEVICES");
  return clean;
}

/// Holds the GPUs that the job saw against those that Slurm counts.
void count_gpus(const Node& node, std::uint64_t given, Answer& answer) {
  const Snapshot& machine = answer.report->machine;
  const std::uint64_t seen = nvidia_gpus(machine).size();
  // A process sees one slice of a divided GPU, such as 1g.10gb, however many its job has.
  const bool has_slices = std::ranges::any_of(
      node.gpu_types, [](const std::string& type) { return contains(type, "g."); });
  if (seen < given &&
      (seen == 0 || (machine.driver.state == DriverState::working && !has_slices))) {
    answer.findings.push_back(
        finding_of("gpus-missing", seen == 0 ? Severity::error : Severity::warning, node.name,
                   say("Slurm gave the job {} of its GPUs, and the job saw {}.", given, seen)));
  } else if (seen < node.gpus && machine.driver.state == DriverState::working) {
    answer.findings.push_back(
        finding_of("gpus-unchecked", Severity::info, node.name,
                   say("Only {} of its {} GPUs could be checked.", seen, node.gpus)));
  }
}

/// gpuready's JSON in a job's output. A cluster's prolog and epilog may print around it.
Value json_of_job(std::string_view output) {
  output.remove_prefix(std::min(output.find("{\n  \"schema\""), output.size()));
  const std::size_t end = output.find("\n}");
  return parse_json(output.substr(0, end == std::string_view::npos ? 0 : end + 2))
      .value_or(Value());
}

Answer answer_of_job(const Candidates& nodes, std::uint64_t gpus, const os::Outcome& outcome) {
  Answer answer = answer_in(nodes.front()->name, json_of_job(outcome.output), outcome.transcript);
  if (answer.report) {
    const auto* ran_on =
        find_first(nodes, [&](const Node* node) { return node->name == answer.report->host; });
    const Node& node = ran_on != nullptr ? **ran_on : *nodes.front();
    answer.host = node.name;
    count_gpus(node, gpus, answer);
    return answer;
  }
  const auto says = [&](std::string_view text) { return contains(outcome.transcript, text); };
  if (outcome.exit.kind == os::Exit::Kind::timed_out || says("DUE TO TIME LIMIT"))
    return no_answer(answer.host, "machine-slow", say("Its job did not finish in time."));
  if (says("Requested nodes are busy") || says("Immediate execution impossible") ||
      says("Connection timed out") || says("disabled for this job"))
    return no_answer(answer.host, "machine-busy", say("Its job did not start in time."));
  if (says("Communication connection failure") || says("Required node not available"))
    return no_answer(answer.host, "machine-down", say("Slurm could not start a job on it."),
                     answer.findings.front().evidence);
  return answer;
}

/// For a job whose srun has ended without taking it back.
void cancel_jobs(const std::string& name, const os::Environment& environment) {
  const auto scancel = os::find_program("scancel", environment);
  if (!scancel) return;
  (void)os::run_after_interrupt({{*scancel, "--quiet", "--name=" + name}, environment, {}, 20s});
}

}  // namespace

Result<Slurm> Slurm::open(const SlurmWishes& wishes, const os::Environment& environment) {
  Slurm slurm;
  slurm.wishes_ = wishes;
  TRY_SET(slurm.srun_, find_slurm_program("srun", environment));
  const std::string own_nodes = environment.text("SLURM_JOB_NODELIST");
  slurm.is_in_job_ = wishes.partition.empty() && !own_nodes.empty();
  slurm.environment_ = slurm.is_in_job_ ? environment : without_job(environment);

  Strings options = {"--Node", std::string("--Format=") + sinfo_fields};
  if (slurm.is_in_job_) options.push_back("--nodes=" + own_nodes);
  if (!wishes.partition.empty()) options.push_back("--partition=" + wishes.partition);
  TRY_SET(const Strings lines, ask_sinfo(options, environment));
  slurm.nodes_ = nodes_in(lines);
  if (!slurm.nodes_.empty()) return slurm;
  if (wishes.partition.empty()) return fail(say("Slurm lists no nodes."));
  TRY_SET(const Strings partitions, ask_sinfo({"--format=%R"}, environment));
  return bad_input(say("Slurm has no nodes in a partition called {}.", wishes.partition),
                   say("There are: {}.", listed(partitions)));
}

Answer Slurm::passed_by(const Node& node) {
  const char* cause = node.state == Node::State::down   ? "machine-down"
                      : node.state == Node::State::busy ? "machine-busy"
                                                        : "machine-skipped";
  return no_answer(node.name, cause,
                   node.state == Node::State::busy   ? say("It has no GPU or no processor free.")
                   : node.state == Node::State::free ? say("It got no job.")
                                                     : say("Slurm says: {}", node.state_text));
}

std::optional<Slurm::Job> Slurm::job_on(const Candidates& candidates) const {
  if (is_in_job_) return Job{{candidates.front()}, 0};
  const auto limited = [&](std::uint64_t gpus) {
    return std::min(gpus, wishes_.gpus.value_or(gpus));
  };
  Job queued;
  for (const Node* node : candidates) {
    if (node->state == Node::State::free) return Job{{node}, limited(node->free_gpus)};
    if (node->state != Node::State::busy || !wishes_.wait) continue;
    // One GPU is the soonest to be had.
    const std::uint64_t gpus = std::min(node->gpus, wishes_.gpus.value_or(1));
    queued.gpus = queued.nodes.empty() ? gpus : std::min(queued.gpus, gpus);
    queued.nodes.push_back(node);
  }
  return queued.nodes.empty() ? std::nullopt : std::optional(queued);
}

std::chrono::seconds Slurm::time_in_queue(const NodeWork& work) const {
  // Even for a free node, a large cluster's scheduler takes a while.
  return wishes_.wait.value_or(std::min(30s, work.time_limit));
}

Strings Slurm::options_for(const Job& job, const NodeWork& work) const {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(work.time_limit).count();
  Strings options = {"--nodes=1", "--ntasks=1", "--time=" + std::to_string(minutes),
                     "--immediate=" + std::to_string(time_in_queue(work).count()), "--export=ALL"};
  const Node& first = *job.nodes.front();
  if (job.nodes.size() == 1) options.push_back("--nodelist=" + first.name);
  if (is_in_job_) {
    options.emplace_back("--overlap");
    return options;
  }
  Strings partitions;
  std::uint64_t memory = work.memory_mib;
  for (const Node* node : job.nodes) {
    for (const std::string& one : node->partitions) {
      if (!has(partitions, one)) partitions.push_back(one);
    }
    memory = std::min(memory, node->memory_mib);
  }
  options.push_back("--partition=" + join(partitions, ","));
  if (job.gpus > 0) options.push_back("--gres=gpu:" + std::to_string(job.gpus));
  if (memory == work.memory_mib) options.push_back("--mem=" + std::to_string(memory));
  // A list of nodes would ask for all of them, so the others are ruled out instead.
  Strings others;
  for (const Node& node : nodes_) {
    if (job.nodes.size() > 1 && !has(job.nodes, &node)) others.push_back(node.name);
  }
  if (!others.empty()) options.push_back("--exclude=" + join(others, ","));
  return options;
}

Result<> Slurm::run(const std::vector<Candidates>& jobs, const NodeWork& work, Progress& progress,
                    const std::function<void(const Answer&)>& on_answer) const {
  std::vector<Job> started;
  for (const Candidates& candidates : jobs) {
    if (const auto job = job_on(candidates)) {
      started.push_back(*job);
    } else {
      on_answer(passed_by(*candidates.front()));
    }
  }
  // Those that must queue go last, so that they do not hold up the rest.
  std::ranges::stable_sort(started, {}, [](const Job& job) { return job.nodes.front()->state; });
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string name = "gpuready-" + sha256(os::host_name() + std::to_string(now)).substr(0, 8);
  std::vector<os::Command> commands;
  Strings waiting;
  for (const Job& job : started) {
    Strings arguments = {srun_, "--job-name=" + name};
    append(arguments, options_for(job, work));
    arguments.push_back(os::this_program());
    append(arguments, work.arguments);
    commands.push_back({arguments, environment_, {}, time_in_queue(work) + work.time_limit});
    waiting.push_back(job.nodes.front()->name);
  }

  show_waiting(waiting, jobs.size(), progress);
  bool all_ended_well = true;
  const auto on_end = [&](std::size_t place, const os::Outcome& outcome) {
    const Job& job = started[place];
    all_ended_well = all_ended_well && outcome.exit.succeeded();
    std::erase(waiting, job.nodes.front()->name);
    on_answer(answer_of_job(job.nodes, job.gpus, outcome));
    show_waiting(waiting, jobs.size(), progress);
  };
  const auto on_tick = [&] {
    progress.tick(1 - static_cast<double>(waiting.size()) / static_cast<double>(jobs.size()));
  };
  Result<> done = os::run_remote_work(commands, most_jobs_at_once, {on_end, on_tick});
  if (!done || !all_ended_well) cancel_jobs(name, environment_);
  return done;
}

}  // namespace gpuready::fleet
