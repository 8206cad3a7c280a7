#include "fleet/summary.hpp"

#include <map>
#include <set>

#include "base/encoding.hpp"
#include "catalog/causes.hpp"
#include "fleet/differences.hpp"

namespace gpuready::fleet {
namespace {

/// Has every number padded with zeros, so that pc2 sorts before pc10.
std::string sorting_key(const std::string& host) {
  constexpr std::size_t digits = 12;
  std::string key;
  for (std::size_t at = 0; at < host.size();) {
    const std::size_t end = std::min(host.find_first_not_of("0123456789", at), host.size());
    if (end > at) key.append(digits - std::min(digits, end - at), '0');
    key += lower(host.substr(at, end + 1 - at));
    at = end + 1;
  }
  return key;
}

std::vector<MachineSummary> sorted_by_name(std::vector<MachineSummary> machines) {
  std::multimap<std::string, MachineSummary*> order;
  std::set<std::string> taken;
  for (MachineSummary& machine : machines) {
    const std::string name =
        replace_all(replace_all(printable(machine.host), "\n", " "), "\t", " ");
    machine.host = name;
    for (int number = 2; !taken.insert(machine.host).second; ++number)
      machine.host = name + " (" + std::to_string(number) + ')';
    order.emplace(sorting_key(machine.host), &machine);
  }
  std::vector<MachineSummary> sorted;
  sorted.reserve(machines.size());
  for (const auto& [key, machine] : order) sorted.push_back(std::move(*machine));
  return sorted;
}

/// The findings that keep it from training on a GPU, or that say why that is not known.
std::vector<const Finding*> causes_of(const MachineSummary& machine) {
  std::vector<const Finding*> causes;
  for (const Finding& finding : machine.findings) {
    if (finding.severity == Severity::error) causes.push_back(&finding);
  }
  if (!causes.empty() || machine.verdict == Verdict::gpu) return causes;
  const Finding* reason = find_first(machine.findings, [&](const Finding& one) {
    return one.id == (machine.verdict == Verdict::unknown ? "unreadable" : "no-gpu");
  });
  if (reason == nullptr && machine.verdict == Verdict::unknown && !machine.findings.empty())
    reason = &machine.findings.front();
  if (reason != nullptr) causes.push_back(reason);
  return causes;
}

std::vector<CauseGroup> groups_of(const std::vector<MachineSummary>& machines) {
  std::vector<CauseGroup> groups;
  for (const MachineSummary& machine : machines) {
    for (const Finding* finding : causes_of(machine)) {
      // A newer gpuready may have written the report.
      const catalog::Cause* cause = catalog::find_cause(finding->id);
      CauseGroup* group =
          find_first(groups, [&](const CauseGroup& one) { return one.id == finding->id; });
      if (group == nullptr) {
        groups.push_back(
            {finding->id,
             cause != nullptr ? cause->title : to_message(finding->id),
             machine.verdict,
             machine.details.at(static_cast<std::size_t>(finding - machine.findings.data())),
             finding->evidence,
             finding->fix,
             {machine.host},
             machine.os});
        continue;
      }
      if (group->hosts.back() == machine.host) continue;
      group->hosts.push_back(machine.host);
      if (machine.verdict == Verdict::broken) group->verdict = Verdict::broken;
      // A fix that names one machine's folders or versions does not serve the group.
      const bool differs = group->fix.commands != finding->fix.commands ||
                           group->fix.summary.english() != finding->fix.summary.english();
      if (differs && cause != nullptr)
        group->fix = cause->fix(group->os, machine.framework.value_or(Framework::tensorflow));
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const CauseGroup& group) {
    return std::tuple(group.verdict == Verdict::broken, group.verdict == Verdict::unknown,
                      group.hosts.size());
  });
  return groups;
}

}  // namespace

FleetSummary sum_up(std::vector<MachineSummary> machines) {
  FleetSummary summary;
  summary.time = std::chrono::system_clock::now();
  summary.machines = sorted_by_name(std::move(machines));
  summary.groups = groups_of(summary.machines);
  summary.differences = differences_among(summary.machines);
  return summary;
}

}  // namespace gpuready::fleet
