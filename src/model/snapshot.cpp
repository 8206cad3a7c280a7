#include "model/snapshot.hpp"

#include <tuple>

#include "model/record.hpp"
#include "model/stored.hpp"

namespace gpuready {
namespace {

constexpr int snapshot_format = 1;

std::optional<int> small_integer(const Value& json) {
  const auto integer = json.integer();
  if (!integer) return std::nullopt;
  return static_cast<int>(*integer);
}

Value driver_json(const Driver& driver) {
  return Value::object({{"state", name_of(driver.state)},
                        {"version", driver.version},
                        {"cuda", driver.cuda},
                        {"error_code", driver.error_code},
                        {"error", driver.error},
                        {"nvml", driver.nvml}});
}

Driver driver_from(const Value& json) {
  return {named<DriverState>(json["state"].text()).value_or(DriverState::missing),
          json["version"].version(),
          json["cuda"].version(),
          small_integer(json["error_code"]),
          json["error"].text(),
          json["nvml"].flag()};
}

}  // namespace

std::optional<int> parse_min_multiprocessors(const std::optional<std::string>& value) {
  const auto number = parse_number(trim(value.value_or("")));
  if (!number) return std::nullopt;
  return static_cast<int>(std::min<std::uint64_t>(*number, 100000));
}

int least_multiprocessors(const Snapshot& machine) {
  constexpr int usual = 8;
  int most = 0;
  for (const Gpu& gpu : machine.gpus) most = std::max(most, gpu.multiprocessors.value_or(0));
  return machine.min_multiprocessors.value_or(std::min(usual, most));
}

bool is_too_small(const Snapshot& machine, const Gpu& gpu) {
  return gpu.multiprocessors && *gpu.multiprocessors < least_multiprocessors(machine);
}

std::vector<const Gpu*> nvidia_gpus(const Snapshot& machine) {
  std::vector<const Gpu*> gpus;
  for (const Gpu& gpu : machine.gpus) {
    if (gpu.vendor == Vendor::nvidia) gpus.push_back(&gpu);
  }
  std::ranges::stable_sort(gpus, std::greater(), [&](const Gpu* gpu) {
    // A GPU that the tables do not know is newer than all that they do.
    return std::tuple(!is_too_small(machine, *gpu), !gpu->capability, gpu->capability, gpu->memory);
  });
  return gpus;
}

const Gpu* main_gpu(const Snapshot& machine) {
  const std::vector<const Gpu*> gpus = nvidia_gpus(machine);
  return gpus.empty() ? nullptr : gpus.front();
}

bool has_driver_without_gpu(const Snapshot& machine) {
  return machine.system.os == Os::windows && machine.driver.state == DriverState::failing &&
         main_gpu(machine) == nullptr;
}

Value to_json(const Snapshot& machine) {
  const System& system = machine.system;

  Value json = stored_document("snapshot", snapshot_format);
  json.add("system", Value::object({{"os", name_of(system.os)},
                                    {"name", system.name},
                                    {"architecture", system.architecture},
                                    {"avx", system.avx},
                                    {"glibc", system.glibc},
                                    {"wsl_version", system.wsl_version},
                                    {"container", system.container},
                                    {"windows_build", system.windows_build},
                                    {"vc_runtime", system.vc_runtime},
                                    {"free_disk", system.free_disk},
                                    {"kernel_driver", system.kernel_driver},
                                    {"kernel_modules", system.kernel_modules},
                                    {"devices", system.devices},
                                    {"denied_devices", system.denied_devices},
                                    {"secure_boot", system.secure_boot},
                                    {"long_paths", system.long_paths},
                                    {"free_commit", system.free_commit}}));
  json.add("driver", driver_json(machine.driver));
  Value gpus = Value::list();
  for (const Gpu& gpu : machine.gpus) {
    Value one = Value::object({{"vendor", name_of(gpu.vendor)},
                               {"name", gpu.name},
                               {"compute_capability", gpu.capability},
                               {"memory", gpu.memory},
                               {"multiprocessors", gpu.multiprocessors},
                               {"free_memory", gpu.free_memory},
                               {"vmm", gpu.vmm}});
    if (gpu.hosts) {
      one.add("hosts", gpu.hosts->names);
      one.add("driver", driver_json(gpu.hosts->driver));
    }
    gpus.push(one);
  }
  json.add("gpus", gpus);
  json.add("hidden_by", machine.hidden_by);
  json.add("min_multiprocessors", machine.min_multiprocessors);
  if (machine.software) json.add("software", record::write(*machine.software));
  return json;
}

Result<Snapshot> snapshot_from_json(const Value& json) {
  TRY(check_stored_document(json, "snapshot", snapshot_format));
  const Value& system = json["system"];
  const Value& driver = json["driver"];
  const auto os = named<Os>(system["os"].text());
  const auto state = named<DriverState>(driver["state"].text());
  if (!os || !state) return bad_input(say("its system or its driver is missing"));

  Snapshot machine;
  machine.system = {*os,
                    system["name"].text(),
                    system["architecture"].text(),
                    system["avx"].flag(),
                    system["glibc"].version(),
                    small_integer(system["wsl_version"]),
                    system["container"].flag().value_or(false),
                    small_integer(system["windows_build"]),
                    system["vc_runtime"].version(),
                    system["free_disk"].count(),
                    system["kernel_driver"].version(),
                    system["kernel_modules"].texts(),
                    system["devices"].texts(),
                    system["denied_devices"].texts(),
                    system["secure_boot"].flag(),
                    system["long_paths"].flag(),
                    system["free_commit"].count()};
  machine.driver = driver_from(driver);
  for (const Value& gpu : json["gpus"].items()) {
    const auto vendor = named<Vendor>(gpu["vendor"].text());
    if (!vendor) return bad_input(say("one of its GPUs has no known vendor"));
    machine.gpus.push_back({*vendor, gpu["name"].text(), gpu["compute_capability"].version(),
                            gpu["memory"].count(), small_integer(gpu["multiprocessors"]),
                            gpu["free_memory"].count(), gpu["vmm"].flag()});
    if (!gpu["driver"].is_null())
      machine.gpus.back().hosts = {gpu["hosts"].texts(), driver_from(gpu["driver"])};
  }
  if (!json["hidden_by"].is_null()) machine.hidden_by = json["hidden_by"].text();
  record::read(json["software"], machine.software);
  machine.min_multiprocessors = small_integer(json["min_multiprocessors"]);
  // A report of 0.1.0 has that number only among its variables.
  if (!machine.min_multiprocessors && machine.software)
    machine.min_multiprocessors =
        parse_min_multiprocessors(machine.software->variables.get(min_multiprocessors_variable));
  return machine;
}

}  // namespace gpuready
