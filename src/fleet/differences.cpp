#include "fleet/differences.hpp"

#include <map>

namespace gpuready::fleet {
namespace {

using Peers = std::vector<const MachineSummary*>;
/// How many peers have each version. The empty one stands for "not installed".
using Tally = std::map<std::string_view, std::size_t>;

/// The commonest, and of equally common ones the newest. No value unless two peers agree.
std::optional<std::string_view> usual_in(const Tally& tally) {
  const auto most = std::ranges::max_element(tally, {}, [](const auto& one) {
    return std::pair(one.second, Version::parse_start(one.first));
  });
  return most != tally.end() && most->second > 1 ? std::optional(most->first) : std::nullopt;
}

void compare_drivers(const Peers& peers, std::vector<Difference>& found) {
  std::map<std::string, Strings> hosts;
  for (const MachineSummary* peer : peers) {
    if (peer->driver) hosts[peer->driver->str()].push_back(peer->host);
  }
  Tally tally;
  for (const auto& [version, names] : hosts) tally[version] = names.size();
  const auto usual = usual_in(tally);
  for (const auto& [version, names] : hosts) {
    if (!usual || version == usual) continue;
    found.push_back({Difference::Kind::driver, "driver", version, std::string(*usual), names,
                     say("driver {}, where the usual one is {}", version, *usual)});
  }
}

std::string_view version_on(const MachineSummary& machine, std::string_view package) {
  const auto is_before = [](const auto& one, std::string_view name) { return one.first < name; };
  const auto place =
      std::lower_bound(machine.packages.begin(), machine.packages.end(), package, is_before);
  return place != machine.packages.end() && place->first == package ? place->second
                                                                    : std::string_view();
}

Message describe_package(std::string_view name, std::string_view version, std::string_view usual) {
  if (version.empty()) return say("no {}, where the usual one is {}", name, usual);
  if (usual.empty()) return say("{} {}, which most do not have", name, version);
  return say("{} {}, where the usual one is {}", name, version, usual);
}

void compare_packages(const Peers& peers, std::vector<Difference>& found) {
  std::map<std::string_view, Tally> tallies;
  for (const MachineSummary* peer : peers) {
    for (const auto& [name, version] : peer->packages) ++tallies[name][version];
  }
  for (auto& [name, tally] : tallies) {
    std::size_t lacking = peers.size();
    for (const auto& [version, count] : tally) lacking -= count;
    if (lacking > 0) tally[{}] += lacking;
    const auto usual = usual_in(tally);
    if (!usual || tally.size() == 1) continue;
    std::map<std::string_view, Strings> unusual;
    for (const MachineSummary* peer : peers) {
      if (const std::string_view version = version_on(*peer, name); version != usual)
        unusual[version].push_back(peer->host);
    }
    for (const auto& [version, hosts] : unusual) {
      found.push_back({Difference::Kind::package, std::string(name), std::string(version),
                       std::string(*usual), hosts, describe_package(name, version, *usual)});
    }
  }
}

void compare_bandwidth(const std::vector<MachineSummary>& machines,
                       std::vector<Difference>& found) {
  std::map<std::pair<std::string_view, std::size_t>, std::vector<double>> rates;
  const auto for_each_rate = [&](const auto& use) {
    for (const MachineSummary& machine : machines) {
      for (const GpuSummary& gpu : machine.gpus) {
        for (std::size_t way = 0; way < gpu.rates.size(); ++way) {
          if (gpu.rates.at(way) && use(machine, gpu, way, rates[{gpu.name, way}])) break;
        }
      }
    }
  };
  for_each_rate([](const MachineSummary&, const GpuSummary& gpu, std::size_t way, auto& all) {
    all.push_back(*gpu.rates.at(way));
    return false;
  });
  for (auto& [key, all] : rates) std::ranges::sort(all);
  for_each_rate([&](const MachineSummary& machine, const GpuSummary& gpu, std::size_t way,
                    const auto& all) {
    const double median = all.at(all.size() / 2);
    if (*gpu.rates.at(way) >= least_usual_share * median) return false;
    const std::string own = decimal(*gpu.rates.at(way), 1);
    const Message where = std::array{say("to it"), say("from it"), say("within it")}.at(way);
    Message message = say("GPU {} is slow: copies {} reach {} GB/s, and {} on the usual {}",
                          gpu.number, where, own, decimal(median, 1), gpu.name);
    if (gpu.is_busy) message = say("{}; another program was using it", message);
    found.push_back(
        {Difference::Kind::bandwidth, gpu.name, own, decimal(median, 1), {machine.host}, message});
    return true;
  });
}

}  // namespace

std::vector<Difference> differences_among(const std::vector<MachineSummary>& machines) {
  std::map<Os, Peers> by_system;
  std::map<std::pair<Os, Framework>, Peers> by_framework;
  for (const MachineSummary& machine : machines) {
    by_system[machine.os].push_back(&machine);
    if (machine.framework) by_framework[{machine.os, *machine.framework}].push_back(&machine);
  }
  std::vector<Difference> found;
  for (const auto& [system, peers] : by_system) compare_drivers(peers, found);
  compare_bandwidth(machines, found);
  for (const auto& [kind, peers] : by_framework) compare_packages(peers, found);
  return found;
}

}  // namespace gpuready::fleet
