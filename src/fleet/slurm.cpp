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

Result<Strings> ask_slurm(const char* program, const Strings& options,
                          const os::Environment& environment) {
  TRY_SET(const std::string path, find_slurm_program(program, environment));
  os::Command command{{path, "--noheader"}, environment, {}, 60s};
  append(command.arguments, options);
  Strings lines;
  const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
  TRY_SET(const os::Outcome outcome, os::run(command, {keep, {}}));
  if (outcome.exit.succeeded()) return lines;
  return fail(say("Slurm's {} {}.", program, outcome.exit.describe()), {},
              last_lines(outcome.transcript, 4));
}

/// No value outside a job that has GPUs. Otherwise how many it asked for in all, with --gpus, or 0
/// if it asked for each node or task.
std::optional<std::uint64_t> gpus_of_own_job(const os::Environment& environment) {
  const std::string job = environment.text("SLURM_JOB_ID");
  if (job.empty()) return std::nullopt;
  const Strings options = {
      "--jobs=" + job, "--Format=tres-per-job:0|,tres-per-node:0|,tres-per-task:0|,tres-alloc:0"};
  const std::string resources =
      join(ask_slurm("squeue", options, environment).value_or(Strings()), "");
  if (!contains(resources, "gpu")) return std::nullopt;
  // Such as "gres:gpu:4" or "gres/gpu=4".
  const std::string_view in_all = split(resources, '|').front();
  return contains(in_all, "gpu")
             ? parse_number(in_all.substr(in_all.find_last_of(":=") + 1)).value_or(1)
             : 0;
}

/// srun takes variables for options, also those that describe a job which this program runs in.
os::Environment environment_for_srun(const os::Environment& environment, bool is_for_steps) {
  constexpr auto users_own =
      words("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT", "SLURM_ACCOUNT",
            "SLURM_QOS", "SLURM_RESERVATION", "SLURM_WCKEY");
  const bool leaves_job = !is_for_steps && environment.get("SLURM_JOB_ID");
  os::Environment clean = environment;
  for (const auto& [name, value] : environment.variables()) {
    const bool is_of_job = leaves_job && name.starts_with("SLURM") && !has(users_own, name);
    if (is_of_job || name == "SLURM_GPUS" || name == "SLURM_LABELIO" ||
        name.starts_with("SLURM_NTASKS"))
      clean.unset(name);
  }
  // It counts this machine's GPUs, and says nothing of a node's.
  clean.unset("CUDA_VISIBLE_DEVICES");
  return clean;
}

bool says_any(const os::Outcome& outcome, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view one) { return contains(outcome.transcript, one); });
}

/// srun's words for a job that Slurm took, and did not start within --immediate.
bool stayed_in_queue(const os::Outcome& outcome) {
  return says_any(outcome, {"Requested nodes are busy", "Immediate execution impossible",
                            "Connection timed out", "presently disabled"});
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
  if (outcome.exit.kind == os::Exit::Kind::timed_out || says_any(outcome, {"DUE TO TIME LIMIT"}))
    return no_answer(answer.host, "machine-slow", say("Its job did not finish in time."));
  const Strings evidence = answer.findings.front().evidence;
  if (stayed_in_queue(outcome))
    return no_answer(answer.host, "machine-busy", say("Its job did not start in time."), evidence);
  if (says_any(outcome, {"Communication connection failure", "Required node not available"}))
    return no_answer(answer.host, "machine-down", say("Slurm could not start a job on it."),
                     evidence);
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
  if (wishes.may_use_own_job && wishes.partition.empty())
    slurm.own_gpus_ = gpus_of_own_job(environment);
  slurm.environment_ = environment_for_srun(environment, slurm.own_gpus_.has_value());

  Strings options = {"--Node", std::string("--Format=") + sinfo_fields};
  if (slurm.own_gpus_) options.push_back("--nodes=" + environment.text("SLURM_JOB_NODELIST"));
  if (!wishes.partition.empty()) options.push_back("--partition=" + wishes.partition);
  TRY_SET(const Strings lines, ask_slurm("sinfo", options, environment));
  slurm.nodes_ = nodes_in(lines);
  if (!slurm.nodes_.empty()) return slurm;
  if (wishes.partition.empty()) return fail(say("Slurm lists no nodes."));
  TRY_SET(const Strings partitions, ask_slurm("sinfo", {"--format=%R"}, environment));
  return bad_input(say("Slurm has no nodes in a partition called {}.", wishes.partition),
                   say("There are: {}.", listed(partitions)));
}

Answer Slurm::passed_by(const Node& node) {
  const char* cause = node.state == Node::State::down   ? "machine-down"
                      : node.state == Node::State::busy ? "machine-busy"
                                                        : "machine-skipped";
  return no_answer(node.name, cause, say("Slurm says: {}", node.state_text));
}

std::optional<Slurm::Job> Slurm::job_on(const Candidates& candidates) const {
  if (own_gpus_) {
    // A step would otherwise ask this one node for all of the job's GPUs.
    const std::uint64_t share = (*own_gpus_ + nodes_.size() - 1) / nodes_.size();
    return Job{{candidates.front()}, wishes_.gpus.value_or(share)};
  }
  Job job;
  std::uint64_t most_free = 0;
  for (const Node* node : candidates) {
    if (node->state == Node::State::free) {
      job.nodes.insert(job.nodes.begin(), node);
      most_free = std::max(most_free, node->free_gpus);
    } else if (node->state == Node::State::busy && wishes_.wait) {
      job.nodes.push_back(node);
    }
  }
  if (job.nodes.empty()) return std::nullopt;
  const Node& first = *job.nodes.front();
  // In the queue, one GPU is the soonest to be had.
  job.gpus = first.state == Node::State::free
                 ? std::min(most_free, wishes_.gpus.value_or(most_free))
                 : std::min(first.gpus, wishes_.gpus.value_or(1));
  job.partitions = first.partitions;
  return job;
}

std::optional<Slurm::Job> Slurm::second_try(Job job, const os::Outcome& outcome) const {
  if (!says_any(outcome, {"Unable to allocate resources", "Unable to create step"}))
    return std::nullopt;
  if (job.partitions.size() > 1 && !own_gpus_ && !stayed_in_queue(outcome)) {
    job.partitions.erase(job.partitions.begin());
    return job;
  }
  if (job.gpus <= 1 || wishes_.gpus || (wishes_.wait && stayed_in_queue(outcome)))
    return std::nullopt;
  return Job{job.nodes, 1, job.nodes.front()->partitions};
}

std::chrono::seconds Slurm::time_in_queue(const NodeWork& work) const {
  // Even for a free node, a large cluster's scheduler takes a while.
  return wishes_.wait.value_or(std::min(30s, work.time_limit));
}

Strings Slurm::options_for(const Job& job, const NodeWork& work) const {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(work.time_limit);
  Strings options = {"--nodes=1", "--ntasks=1", "--time=" + std::to_string(minutes.count()),
                     "--immediate=" + std::to_string(time_in_queue(work).count()), "--export=ALL"};
  if (job.nodes.size() == 1) options.push_back("--nodelist=" + job.nodes.front()->name);
  if (job.gpus > 0)
    options.push_back((own_gpus_ > 0U ? "--gpus=" : "--gres=gpu:") + std::to_string(job.gpus));
  if (own_gpus_) {
    options.emplace_back("--overlap");
    return options;
  }
  // Slurm refuses a list of partitions to a user whose rights are given for each by itself.
  options.push_back("--partition=" + job.partitions.front());
  // With this, a partition whose jobs must be shorter still takes it.
  options.push_back("--time-min=" + std::to_string(std::min(minutes, 5min).count()));
  const auto has_memory = [&](const Node* node) { return node->memory_mib >= work.memory_mib; };
  if (std::ranges::all_of(job.nodes, has_memory))
    options.push_back("--mem=" + std::to_string(work.memory_mib));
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
  std::vector<Job> to_try;
  Strings waiting;
  for (const Candidates& candidates : jobs) {
    if (const auto job = job_on(candidates)) {
      waiting.push_back(to_try.emplace_back(*job).nodes.front()->name);
    } else {
      on_answer(passed_by(*candidates.front()));
    }
  }
  // Those that must queue go last, so that they do not hold up the rest.
  std::ranges::stable_sort(to_try, {}, [](const Job& job) { return job.nodes.front()->state; });
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string name = "gpuready-" + sha256(os::host_name() + std::to_string(now)).substr(0, 8);
  const auto command_for = [&](const Job& job) {
    Strings arguments = {srun_, "--job-name=" + name};
    append(arguments, options_for(job, work));
    arguments.push_back(os::this_program());
    append(arguments, work.arguments);
    return os::Command{arguments, environment_, {}, time_in_queue(work) + work.time_limit};
  };

  std::vector<Job> started;
  bool all_ended_well = true;
  const auto on_end = [&](std::size_t place, const os::Outcome& outcome) {
    const Job& job = started[place];
    all_ended_well = all_ended_well && outcome.exit.succeeded();
    if (const auto again = second_try(job, outcome)) {
      to_try.push_back(*again);
      return;
    }
    std::erase(waiting, job.nodes.front()->name);
    on_answer(answer_of_job(job.nodes, job.gpus, outcome));
    show_waiting(waiting, jobs.size(), progress);
  };
  const auto on_tick = [&] {
    progress.tick(1 - static_cast<double>(waiting.size()) / static_cast<double>(jobs.size()));
  };
  show_waiting(waiting, jobs.size(), progress);
  Result<> done;
  while (done && !to_try.empty()) {
    started = std::exchange(to_try, {});
    std::vector<os::Command> commands;
    std::ranges::transform(started, std::back_inserter(commands), command_for);
    done = os::run_remote_work(commands, most_jobs_at_once, {on_end, on_tick});
  }
  if (!done || !all_ended_well) cancel_jobs(name, environment_);
  return done;
}

}  // namespace gpuready::fleet
