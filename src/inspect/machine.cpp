#include "inspect/machine.hpp"

#include "base/encoding.hpp"
#include "catalog/gpu_names.hpp"

#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/settings.hpp"

namespace gpuready::inspect {
namespace {

System system_of(const os::MachineFacts& facts) {
  const Os os = os::platform().is_windows ? Os::windows
                : facts.wsl_version == 2  ? Os::wsl
                                          : Os::linux;
  return {os,
          facts.name,
          facts.architecture,
          facts.avx,
          facts.glibc,
          facts.wsl_version,
          facts.container,
          facts.windows_build,
          facts.vc_runtime,
          std::nullopt,
          facts.kernel_driver,
          facts.kernel_modules,
          facts.devices,
          facts.denied_devices,
          facts.secure_boot,
          os::long_paths_enabled(),
          facts.free_commit};
}

Driver driver_of(const os::MachineFacts& facts, const DriverAnswers& answers) {
  Driver driver;
  driver.version = answers.nvml ? answers.nvml->driver_version : std::nullopt;
  if (!driver.version) driver.version = facts.kernel_driver;
  if (!answers.death.empty()) {
    driver.state = DriverState::failing;
    driver.error = answers.death;
  } else if (const auto& report = answers.cuda) {
    driver.cuda = report->cuda;
    driver.state = report->status == 0 ? DriverState::working : DriverState::failing;
    if (report->status == 0) driver.nvml = answers.nvml.has_value();
    if (report->status != 0) {
      driver.error_code = report->status;
      driver.error = "cuInit gave error " + std::to_string(report->status);
      if (!report->status_name.empty()) driver.error += " (" + report->status_name + ")";
    }
  }
  return driver;
}

/// Only NVML knows it without starting work on the GPU. It numbers GPUs otherwise than CUDA does.
std::optional<std::uint64_t> free_memory_of(const cuda::Device& device,
                                            const DriverAnswers& answers) {
  if (!answers.nvml || device.uuid.empty()) return device.free_memory;
  const cuda::Device* same = find_first(
      answers.nvml->devices, [&](const cuda::Device& one) { return one.uuid == device.uuid; });
  return same != nullptr ? same->free_memory : std::nullopt;
}

Result<Driver> described_driver(const catalog::Catalog& catalog, const std::string& typed, Os os) {
  const std::string text = lower(trim(fold_width(typed)));
  Driver driver;
  if (text == "none") return driver;
  driver.version = Version::parse(text);
  if (driver.version && driver.version->size() == 4 && (*driver.version)[0] < 100) {
    // Device Manager's 27.21.14.5671 is 456.71: the last five digits.
    const int digits = (*driver.version)[2] % 10 * 10000 + (*driver.version)[3];
    driver.version = Version::parse(decimal(digits / 100.0, 2));
  }
  if (!driver.version || (*driver.version)[0] < 100 || (*driver.version)[0] > 9999) {
    return bad_input(say("\"{}\" is not a driver version.", typed),
                     say("Give one such as 456.71 or 580, or none. It is not the CUDA version."));
  }
  driver.state = DriverState::working;
  driver.cuda = catalog.cuda_of_driver(*driver.version, os);
  return driver;
}

Result<Snapshot> read_one_machine(const catalog::Catalog& catalog, const Description& description,
                                  const os::Environment& environment) {
  Snapshot machine;
  if (description.gpu) {
    TRY_SET(const auto gpu, catalog::find_gpu(catalog, *description.gpu));
    if (gpu) machine.gpus = {*gpu};
    machine.system = system_of(os::read_machine());
  } else {
    TRY_SET(const DriverAnswers answers, ask_driver(environment));
    machine = snapshot_of(os::read_machine(), answers);
    machine.min_multiprocessors =
        parse_min_multiprocessors(environment.get(min_multiprocessors_variable));
  }
  const bool same_system = description.os.value_or(machine.system.os) == machine.system.os;
  if (!same_system) {
    machine.system = System();
    machine.system.os = *description.os;
  }
  if (description.gpu) machine.system.container = false;
  const auto is_described = [&](const std::string& model) {
    return machine.gpus.front().name.starts_with(model);
  };
  if (description.gpu && !machine.gpus.empty() &&
      std::ranges::any_of(catalog.arm_models, is_described)) {
    machine.system.architecture = "aarch64";
    machine.system.avx.reset();
  }
  if (description.driver) {
    TRY_SET(machine.driver, described_driver(catalog, *description.driver, machine.system.os));
  } else if (const Gpu* gpu = main_gpu(machine); gpu != nullptr && description.gpu) {
    machine.driver = catalog.newest_driver(*gpu, machine.system.os);
  }
  return machine;
}

}  // namespace

Os own_package_os() { return os::platform().is_windows ? Os::windows : Os::linux; }

Snapshot snapshot_of(const os::MachineFacts& facts, const DriverAnswers& answers) {
  Snapshot machine{system_of(facts), driver_of(facts, answers), {}, answers.hidden_by};
  std::vector<cuda::Device> devices;
  if (answers.cuda) devices = answers.cuda->devices;
  if (devices.empty() && answers.nvml) devices = answers.nvml->devices;
  for (const cuda::Device& device : devices) {
    machine.gpus.push_back({Vendor::nvidia, device.name, device.capability, device.memory,
                            device.multiprocessors, free_memory_of(device, answers), device.vmm});
  }
  for (const os::PciDisplay& display : facts.displays) {
    const auto gpu = catalog::gpu_of_pci_id(display.vendor, display.device);
    if (gpu && (gpu->vendor != Vendor::nvidia || devices.empty())) machine.gpus.push_back(*gpu);
  }
  // A stub, or a driver that finds no device, is common on machines without a GPU. Any other
  // failure suggests a GPU that the bus does not show, as in WSL2.
  const Driver& driver = machine.driver;
  if (main_gpu(machine) == nullptr && driver.state == DriverState::failing &&
      driver.error_code != cuda::error_no_device && driver.error_code != cuda::error_stub_library) {
    machine.gpus.push_back({Vendor::nvidia, "NVIDIA GPU", {}, {}});
  }
  return machine;
}

Result<MachineKinds> read_machines(const catalog::Catalog& catalog, const Description& description,
                                   const os::Environment& environment) {
  MachineKinds kinds;
  Description one = description;
  for (const std::string& name : catalog::gpus_named(description.gpu.value_or(""))) {
    if (one.gpu) one.gpu = name;
    TRY_SET(Snapshot machine, read_one_machine(catalog, one, environment));
    add_machine({}, std::move(machine), kinds);
  }
  return kinds;
}

Result<Snapshot> read_machine(const catalog::Catalog& catalog, const Description& description,
                              const os::Environment& environment) {
  TRY_SET(const MachineKinds kinds, read_machines(catalog, description, environment));
  return kinds.size() == 1 ? kinds.front().machine : joined(kinds);
}

}  // namespace gpuready::inspect
