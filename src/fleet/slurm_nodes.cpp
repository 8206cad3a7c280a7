#include "fleet/slurm_nodes.hpp"

#include <map>

#include "base/words.hpp"

namespace gpuready::fleet {
namespace {

struct GpuResources {
  std::uint64_t count = 0;
  Strings types;
};

/// From "gpu:2", or "gpu:a100:4(S:0,1),mps:200". What is in brackets may hold commas and colons.
GpuResources gpus_in(std::string_view resources) {
  std::string plain;
  bool is_in_brackets = false;
  for (const char c : resources) {
    if (c == '(' || c == ')') is_in_brackets = c == '(';
    if (!is_in_brackets && c != ')') plain += c;
  }
  GpuResources gpus;
  for (const std::string_view resource : split(plain, ',')) {
    auto parts = split(resource, ':');
    std::erase(parts, "no_consume");
    if (parts.empty() || parts.front() != "gpu") continue;
    gpus.count += parse_number(parts.back()).value_or(1);
    if (parts.size() > 2 && !parts[1].empty()) gpus.types.emplace_back(parts[1]);
  }
  return gpus;
}

/// A state may end in marks: * for a node that does not respond, ~, %, ! and # for one that is
/// powered down or on its way, $ for maintenance, and @ or ^ for a restart.
Node::State state_of(std::string_view state, bool has_room) {
  const std::string_view word = state.substr(0, state.find_first_of("*~%!#$@^-+"));
  if (contains(state, "*")) return Node::State::down;
  const bool takes_jobs =
      has(words("idle", "mixed", "allocated", "completing", "planned", "blocked"), word);
  if (!takes_jobs)
    return has(words("reserved", "maint"), word) ? Node::State::skipped : Node::State::down;
  if (contains(state, "$")) return Node::State::skipped;
  // Slurm starts a node that is powered down for a job that waits.
  return has_room && word != "blocked" && state.find_first_of("~%!#@^") == std::string_view::npos
             ? Node::State::free
             : Node::State::busy;
}

Node node_of(const std::vector<std::string_view>& fields) {
  Node node{std::string(fields[0])};
  const GpuResources all = gpus_in(fields[4]);
  node.gpus = all.count;
  node.gpu_types = all.types;
  node.free_gpus = all.count - std::min(all.count, gpus_in(fields[5]).count);
  // Allocated, idle, other and all.
  const auto processors = split(fields[6], '/');
  const bool has_processor = processors.size() < 2 || processors[1] != "0";
  node.state = state_of(fields[3], has_processor && (node.gpus == 0 || node.free_gpus > 0));
  node.state_text = fields[3];
  const std::string reason = join({fields.begin() + 9, fields.end()}, "|");
  if (reason != "none" && !reason.empty()) node.state_text += ": " + reason;
  node.memory_mib = parse_number(fields[7]).value_or(0);
  if (!all.types.empty() || fields[8] != "(null)")
    node.kind = join(all.types, ",").append("|").append(fields[8]);
  return node;
}

}  // namespace

std::vector<Node> nodes_in(const Strings& lines) {
  constexpr std::size_t field_count = 10;
  std::vector<Node> nodes;
  std::map<std::string, std::size_t> places;
  for (const std::string& line : lines) {
    auto fields = split(line, '|');
    if (fields.size() < field_count || trim(fields[0]).empty()) continue;
    for (std::size_t i = 0; i < field_count - 1; ++i) fields[i] = trim(fields[i]);
    const auto [place, is_new] = places.emplace(fields[0], nodes.size());
    if (is_new) nodes.push_back(node_of(fields));
    if (fields[2] != "up") continue;
    Strings& partitions = nodes[place->second].partitions;
    const bool is_default = fields[1].ends_with('*');
    partitions.emplace(is_default ? partitions.begin() : partitions.end(),
                       fields[1].substr(0, fields[1].size() - (is_default ? 1 : 0)));
  }
  for (Node& node : nodes) {
    if (!node.partitions.empty() || node.state == Node::State::down) continue;
    node.state = Node::State::skipped;
    node.state_text = say("its partition takes no jobs").str();
  }
  const auto has_no_gpu = [](const Node& node) { return node.gpus == 0; };
  if (!std::ranges::all_of(nodes, has_no_gpu)) std::erase_if(nodes, has_no_gpu);
  return nodes;
}

}  // namespace gpuready::fleet
