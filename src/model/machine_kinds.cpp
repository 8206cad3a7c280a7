#include "model/machine_kinds.hpp"

#include <set>
#include <tuple>

#include "base/lists.hpp"

namespace gpuready {
namespace {

auto traits_of(const Snapshot& machine) {
  std::set<std::tuple<std::string, std::optional<Version>, std::optional<bool>>> gpus;
  for (const Gpu* gpu : nvidia_gpus(machine)) gpus.emplace(gpu->name, gpu->capability, gpu->vmm);
  const System& system = machine.system;
  const Driver& driver = machine.driver;
  return std::tuple(system.os, system.architecture, system.avx, system.glibc, driver.state,
                    driver.version, driver.cuda, driver.nvml, gpus);
}

void weaken(System& system, const System& other) {
  if (other.glibc) system.glibc = std::min(system.glibc.value_or(*other.glibc), *other.glibc);
  if (other.avx == false) system.avx = false;
  if (system.os == Os::wsl && other.os == Os::linux) system.os = Os::linux;
  if (system.name != other.name) system.name.clear();
  system.container = system.container && other.container;
}

}  // namespace

void add_machine(const std::string& host, Snapshot machine, MachineKinds& kinds) {
  const auto traits = traits_of(machine);
  MachineKind* kind =
      find_first(kinds, [&](const MachineKind& one) { return traits_of(one.machine) == traits; });
  if (kind == nullptr) kind = &kinds.emplace_back(MachineKind{{}, std::move(machine)});
  if (!host.empty()) kind->hosts.push_back(host);
}

Snapshot joined(const MachineKinds& kinds) {
  Snapshot all;
  all.system = kinds.front().machine.system;
  all.system.free_disk.reset();
  const auto age = [](const Driver& one) { return std::tie(one.state, one.cuda, one.version); };
  bool lacks_nvml = false;
  for (const auto& [hosts, machine] : kinds) {
    weaken(all.system, machine.system);
    if (main_gpu(machine) == nullptr) continue;
    if (all.gpus.empty() || age(machine.driver) < age(all.driver)) all.driver = machine.driver;
    lacks_nvml = lacks_nvml || machine.driver.nvml == false;
    Strings taken;
    for (const Gpu* gpu : nvidia_gpus(machine)) {
      if (is_too_small(machine, *gpu) || (!gpu->hosts && has(taken, gpu->name))) continue;
      taken.push_back(gpu->name);
      Gpu& copy = all.gpus.emplace_back(*gpu);
      if (!copy.hosts) copy.hosts = {hosts, machine.driver};
      // A GPU is too small only beside the others of its own machine.
      copy.multiprocessors.reset();
    }
  }
  if (lacks_nvml) all.driver.nvml = false;
  return all;
}

Message some_hosts(const Strings& hosts, std::size_t most) {
  if (hosts.size() <= most + 1) return listed(hosts);
  const Strings first(hosts.begin(), hosts.begin() + static_cast<std::ptrdiff_t>(most));
  return say("{} and {} more", listed(first), hosts.size() - most);
}

Strings gpu_names(const Snapshot& machine) {
  Strings names;
  for (const Gpu* gpu : nvidia_gpus(machine)) {
    if (!has(names, gpu->name)) names.push_back(gpu->name);
  }
  return names;
}

Message describe(const MachineKind& kind) {
  const Strings names = gpu_names(kind.machine);
  Message what = names.empty() ? say("no NVIDIA GPU") : listed(names);
  if (kind.hosts.empty()) return what;
  if (kind.machine.driver.version) what = say("{}, driver {}", what, *kind.machine.driver.version);
  return say("{} ({})", some_hosts(kind.hosts), what);
}

Value to_json(const MachineKinds& kinds) {
  Value json = Value::list();
  for (const auto& [hosts, machine] : kinds) {
    json.push(Value::object(
        {{"hosts", hosts}, {"gpus", gpu_names(machine)}, {"driver", machine.driver.version}}));
  }
  return json;
}

}  // namespace gpuready
