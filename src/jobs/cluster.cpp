#include "jobs/cluster.hpp"

#include <map>

#include "catalog/gpu_fit.hpp"
#include "fleet/summary.hpp"
#include "inspect/machine.hpp"

namespace gpuready::jobs {
namespace {

using fleet::Node;

/// A job for each node, but only one for the busy nodes that Slurm describes alike.
std::vector<fleet::Candidates> jobs_for_survey(const std::vector<Node>& nodes,
                                               bool wants_every_node) {
  std::vector<fleet::Candidates> jobs;
  std::map<std::string, fleet::Candidates> busy;
  for (const Node& node : nodes) {
    if (node.state == Node::State::busy && !wants_every_node && !node.kind.empty()) {
      busy[node.kind].push_back(&node);
    } else {
      jobs.push_back({&node});
    }
  }
  for (const auto& [kind, candidates] : busy) jobs.push_back(candidates);
  return jobs;
}

/// The node as far as Slurm's names for its GPUs tell. No value unless one of those is of a
/// generation that has not been seen.
std::optional<Snapshot> guess_at(const Node& node, const MachineKinds& seen,
                                 const os::Environment& environment) {
  const catalog::Catalog& catalog = catalog::embedded();
  inspect::Description description{join(node.gpu_types, ","), {}, {}};
  const auto guess = inspect::read_machine(catalog, description, environment);
  if (node.gpu_types.empty() || !guess || main_gpu(*guess) == nullptr) return std::nullopt;
  const auto is_known = [&](const Gpu& gpu) {
    return std::ranges::any_of(seen, [&](const MachineKind& kind) {
      return std::ranges::count(kind.machine.gpus, gpu.capability, &Gpu::capability) > 0;
    });
  };
  if (std::ranges::all_of(guess->gpus, is_known)) return std::nullopt;
  // A cluster's nodes mostly have one driver, unless a GPU is too new for that.
  const Gpu& gpu = *main_gpu(*guess);
  const catalog::GpuFamily* family = catalog.family_of(gpu.capability.value_or(Version()));
  std::optional<Version> oldest;
  for (const MachineKind& kind : seen) {
    const Driver& driver = kind.machine.driver;
    if (driver.version && family != nullptr && driver.cuda >= family->first_cuda &&
        !catalog::has_dropped(catalog, driver, gpu))
      oldest = std::min(oldest.value_or(*driver.version), *driver.version);
  }
  if (oldest) description.driver = oldest->str();
  return inspect::read_machine(catalog, description, environment).value_or(*guess);
}

void warn_of(const std::vector<MachineSummary>& left_out, Progress& progress) {
  for (const CauseGroup& group : fleet::sum_up(left_out).groups)
    progress.note(say("Not planned for: {} ({})", some_hosts(group.hosts), group.title));
}

}  // namespace

Result<Survey> survey_nodes(const ClusterRequest& request, bool needs_gpu, const Context& context) {
  TRY_SET(const fleet::Slurm slurm, fleet::Slurm::open(request.slurm, context.environment));
  std::map<std::string, fleet::Answer> answers;
  TRY(as_task(context.progress, say("Learn the GPUs and drivers of the nodes"), [&] {
    return slurm.run(jobs_for_survey(slurm.nodes(), request.proves_on_every_node),
                     work_on_node({{{}, false}, false, request.time_limit}), context.progress,
                     [&](const fleet::Answer& one) { answers.emplace(one.host, one); });
  }));

  Survey survey;
  Strings described;
  std::vector<std::pair<const Node*, MachineSummary>> silent;
  for (const Node& node : slurm.nodes()) {
    const fleet::Answer& answer =
        answers.try_emplace(node.name, fleet::Slurm::passed_by(node)).first->second;
    MachineSummary machine = fleet::judge(answer, false);
    if (!answer.report) {
      silent.emplace_back(&node, machine);
    } else if (machine.verdict == Verdict::broken && needs_gpu) {
      survey.left_out.push_back(machine);
      survey.to_avoid.push_back(node.name);
    } else {
      if (!node.kind.empty()) described.push_back(node.kind);
      add_machine(node.name, answer.report->machine, survey.kinds);
    }
  }
  const MachineKinds seen = survey.kinds;
  Strings guessed;
  for (const auto& [node, machine] : silent) {
    const auto guess = needs_gpu && machine.findings.front().id == "machine-busy"
                           ? guess_at(*node, seen, context.environment)
                           : std::nullopt;
    if (guess) add_machine(guessed.emplace_back(node->name), *guess, survey.kinds);
    if (!guess) survey.left_out.push_back(machine);
    if (!guess && !has(described, node->kind)) survey.to_avoid.push_back(node->name);
  }
  warn_of(survey.left_out, context.progress);
  if (!guessed.empty()) {
    context.progress.note(
        say("Busy, so its GPU is taken from Slurm's name and its driver is a guess: {}",
            some_hosts(guessed)));
  }
  if (!survey.kinds.empty()) return survey;
  const CauseGroup first = fleet::sum_up(survey.left_out).groups.front();
  return fail(say("No node could be planned for. {}: {}", first.hosts.front(), first.example),
              say("{} Or name the GPUs yourself, with --for and --no-proof.", first.fix.summary),
              join(first.evidence, "\n"));
}

Result<ClusterProof> prove_on_nodes(const ClusterRequest& request, const Survey& survey,
                                    const PythonRequest& python, const Context& context) {
  // Other nodes may be free by now.
  TRY_SET(const fleet::Slurm slurm, fleet::Slurm::open(request.slurm, context.environment));
  std::vector<fleet::Candidates> jobs;
  for (const MachineKind& kind : survey.kinds) {
    fleet::Candidates nodes;
    for (const Node& node : slurm.nodes()) {
      if (!has(kind.hosts, node.name)) continue;
      request.proves_on_every_node ? jobs.push_back({&node}) : nodes.push_back(&node);
    }
    if (!nodes.empty()) jobs.push_back(nodes);
  }
  std::vector<MachineSummary> machines = survey.left_out;
  const Message task = request.proves_on_every_node
                           ? say("Prove that it trains, in a job on each node")
                           : say("Prove that it trains, in a job on each kind of node");
  TRY(as_task(context.progress, task, [&] {
    return slurm.run(
        jobs, work_on_node({{python, true, ProofDepth::full}, false, request.time_limit}),
        context.progress,
        [&](const fleet::Answer& one) { machines.push_back(fleet::judge(one, false)); });
  }));
  const auto has_passed = [&](const MachineKind& kind) {
    return std::ranges::any_of(machines, [&](const MachineSummary& one) {
      return one.has_trained && has(kind.hosts, one.host);
    });
  };
  const bool passed = std::ranges::all_of(survey.kinds, has_passed);
  const bool has_failed =
      std::any_of(machines.begin() + std::ssize(survey.left_out), machines.end(),
                  [](const MachineSummary& one) { return one.verdict == Verdict::broken; });
  return ClusterProof{fleet::sum_up(std::move(machines)), passed, has_failed, survey.to_avoid};
}

}  // namespace gpuready::jobs
