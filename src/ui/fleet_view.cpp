#include "ui/fleet_view.hpp"

#include <map>

#include "base/lists.hpp"
#include "model/machine_kinds.hpp"

namespace gpuready::ui {
namespace {

Message hosts_to_show(const Strings& hosts, bool verbose) {
  constexpr std::size_t most = 12;
  return some_hosts(hosts, verbose ? hosts.size() : most);
}

Mark mark_of(Verdict verdict) {
  return std::array{Mark::pass, Mark::skip, Mark::fail, Mark::warning}.at(
      static_cast<std::size_t>(verdict));
}

void show_group(const Console& console, const CauseGroup& group, bool verbose) {
  console.blank();
  console.headline(say("{}: {}", hosts_to_show(group.hosts, verbose), group.title));
  console.item(Mark::bullet, example_of(group));
  if (!group.evidence.empty()) console.verbatim(last_lines(join(group.evidence, "\n"), 4), 6);
  if (!group.fix.summary.empty()) console.item(Mark::bullet, say("Fix: {}", group.fix.summary));
  // Spelled for the other machine, where gpuready may be anywhere.
  for (const Strings& command : group.fix.commands)
    console.verbatim(command_line(command, group.os == Os::windows ? Shell::cmd : Shell::posix), 6);
}

/// What is worth knowing of machines that no group holds for it.
void show_remarks(const Console& console, const FleetSummary& summary, bool verbose) {
  std::map<std::string, std::pair<Strings, Message>> remarks;
  for (const MachineSummary& machine : summary.machines) {
    for (const Finding& finding : machine.findings) {
      const bool matters =
          finding.id == "gpus-unchecked" ||
          (finding.severity == Severity::warning && machine.verdict == Verdict::gpu);
      if (!matters) continue;
      Strings& hosts =
          remarks.try_emplace(finding.id, Strings(), finding.message).first->second.first;
      if (hosts.empty() || hosts.back() != machine.host) hosts.push_back(machine.host);
    }
  }
  if (!remarks.empty() || !summary.passed_over.empty()) console.blank();
  for (const auto& [id, remark] : remarks) {
    const auto& [hosts, example] = remark;
    console.item(Mark::warning, hosts.size() == 1
                                    ? say("{}: {}", hosts.front(), example)
                                    : say("{}; for example {}: {}", hosts_to_show(hosts, verbose),
                                          hosts.front(), example));
  }
  if (!summary.passed_over.empty())
    console.item(Mark::skip,
                 say("Not read as reports: {}", hosts_to_show(summary.passed_over, verbose)));
}

}  // namespace

Message headline_of(const FleetSummary& summary) {
  const std::size_t good = summary.hosts_with(Verdict::gpu).size();
  const std::size_t all = summary.machines.size();
  const auto has_only_gpus = [](const MachineSummary& one) {
    return one.verdict == Verdict::gpu && !one.framework;
  };
  return std::ranges::any_of(summary.machines, has_only_gpus)
             ? say("The GPUs compute correctly on {} of {} machines.", good, all)
             : say("{} of {} machines can train on a GPU.", good, all);
}

Message example_of(const CauseGroup& group) {
  return group.hosts.size() == 1 ? group.example
                                 : say("{}: {}", group.hosts.front(), group.example);
}

Message verdict_label(Verdict verdict) {
  return std::array{say("Ready"), say("CPU only"), say("Broken"), say("Unknown")}.at(
      static_cast<std::size_t>(verdict));
}

std::vector<std::pair<Strings, Message>> difference_rows(const FleetSummary& summary,
                                                         bool verbose) {
  constexpr std::size_t most_packages = 3;
  std::vector<std::pair<Strings, Message>> rows;
  std::map<Strings, std::vector<Message>> packages;
  for (const Difference& one : summary.differences) {
    if (one.kind == Difference::Kind::package) {
      packages[one.hosts].push_back(one.message);
    } else {
      rows.emplace_back(one.hosts, one.message);
    }
  }
  for (const auto& [hosts, all] : packages) {
    const std::size_t shown = verbose ? all.size() : std::min(all.size(), most_packages);
    for (std::size_t i = 0; i < shown; ++i) rows.emplace_back(hosts, all[i]);
    if (shown < all.size()) rows.emplace_back(hosts, say("other packages: {}", all.size() - shown));
  }
  return rows;
}

void show_summary(const Console& console, const FleetSummary& summary, bool verbose) {
  console.headline(headline_of(summary));
  show_machines(console, summary, verbose);
}

void show_machines(const Console& console, const FleetSummary& summary, bool verbose) {
  console.blank();
  for (const Verdict verdict :
       {Verdict::gpu, Verdict::cpu_only, Verdict::broken, Verdict::unknown}) {
    if (const Strings hosts = summary.hosts_with(verdict); !hosts.empty())
      console.row(mark_of(verdict), verdict_label(verdict), hosts_to_show(hosts, verbose));
  }
  for (const CauseGroup& group : summary.groups) show_group(console, group, verbose);

  constexpr std::size_t most_rows = 20;
  const auto rows = difference_rows(summary, verbose);
  if (!rows.empty()) {
    console.blank();
    console.headline(say("Unlike their peers"));
  }
  const std::size_t shown = verbose ? rows.size() : std::min(rows.size(), most_rows);
  for (std::size_t i = 0; i < shown; ++i)
    console.item(Mark::bullet,
                 say("{}: {}", hosts_to_show(rows[i].first, verbose), rows[i].second));
  if (shown < rows.size())
    console.item(Mark::bullet, say("{} more; --verbose shows all", rows.size() - shown));
  show_remarks(console, summary, verbose);
}

}  // namespace gpuready::ui
