#include "ui/plan_view.hpp"

#include "base/lists.hpp"
#include "model/machine_kinds.hpp"

namespace gpuready::ui {
namespace {

Message and_then(const Message& first, const Message& second) {
  return say("{}, {}", first, second);
}

void show_machine(const Console& console, const Snapshot& machine, bool verbose) {
  console.row(Mark::none, say("System"), describe(machine.system, verbose));
  if (machine.gpus.empty()) console.row(Mark::none, say("GPU"), say("none found"));
  bool has_named_hosts = false;
  for (const Gpu& gpu : machine.gpus) {
    console.row(Mark::none, say("GPU"), describe(gpu));
    if (!gpu.hosts || gpu.hosts->names.empty()) continue;
    has_named_hosts = true;
    console.row(
        Mark::none, {},
        say("in {}; driver: {}", some_hosts(gpu.hosts->names), describe(gpu.hosts->driver)));
  }
  const auto has_same_driver = [&](const Gpu& gpu) {
    return !gpu.hosts || gpu.hosts->driver.version == machine.driver.version;
  };
  if (main_gpu(machine) != nullptr && !has_named_hosts &&
      std::ranges::all_of(machine.gpus, has_same_driver))
    console.row(Mark::none, say("Driver"), describe(machine.driver));
}

Message source_of_cuda(const Plan& plan) {
  const Route route = plan.route;
  if (route == Route::wheels && plan.libraries.empty()) return say("brought by PyTorch");
  if (route == Route::conda) return say("from conda-forge");
  if (route == Route::system) return say("from a toolkit that you install");
  return route == Route::wsl ? say("installed inside WSL2") : say("from NVIDIA's wheels");
}

Message describe_build(const Release& release) {
  if (!release.index.empty())
    return say("{}, the {} build, from PyTorch's own index", release.version, release.variant);
  if (!release.variant.empty()) return say("{}, the {} build", release.version, release.variant);
  return release.package == module_of(release.framework)
             ? to_message(release.version)
             : say("{}, as {}", release.version, release.package);
}

void show_plan(const Console& console, const Snapshot& machine, const Plan& plan,
               const Placement& placement, bool verbose) {
  console.row(Mark::none, say("Python"), to_message(plan.python));
  for (const Release& release : plan.releases())
    console.row(Mark::none, to_message(title_of(release.framework)), describe_build(release));
  if (plan.bridge) console.row(Mark::none, say("Bridge"), gpuready::describe(*plan.bridge));
  if (plan.cuda && plan.cudnn) {
    console.row(Mark::none, say("CUDA"),
                say("{} with cuDNN {}, {}", *plan.cuda, *plan.cudnn, source_of_cuda(plan)));
  }
  Strings pins = plan.pins;
  std::erase_if(pins, [](const std::string& pin) {
    return framework_of(package_name(pin)) && !is_part_of_framework(package_name(pin));
  });
  if (verbose) append(pins, plan.conda);
  if (!verbose)
    std::erase_if(pins, [](const std::string& pin) {
      return pin.starts_with("nvidia-") || pin.starts_with("cuda-toolkit");
    });
  if (!pins.empty()) console.row(Mark::none, say("Packages"), listed(pins));
  if (!placement.prefix.empty())
    console.row(Mark::none, say("Folder"), to_message(placement.prefix));
  if (placement.installed) return;
  Message size = say("about {} to download, {} on disk", format_bytes(plan.download_bytes),
                     format_bytes(plan.disk_bytes));
  if (plan.download_bytes == 0) size = say("about {} on disk", format_bytes(plan.disk_bytes));
  if (placement.downloaded)
    size = say("about {} on disk; the large downloads are in the cache",
               format_bytes(plan.disk_bytes - std::min(plan.disk_bytes, plan.download_bytes)));
  if (machine.system.free_disk)
    size = say("{} ({} free)", size, format_bytes(*machine.system.free_disk));
  console.row(Mark::none, say("Size"), size);
}

}  // namespace

Message describe(const System& system, bool verbose) {
  const std::string_view fallback =
      words("Linux", "Windows", "Linux").at(static_cast<std::size_t>(system.os));
  Message text = Message::verbatim(system.name.empty() ? fallback : system.name);
  if (system.os == Os::wsl) text = say("{} in WSL2", text);
  if (system.container) text = say("{} in a container", text);
  if (verbose || system.architecture != "x86_64")
    text = and_then(text, to_message(system.architecture));
  if (verbose && system.glibc) text = and_then(text, say("glibc {}", *system.glibc));
  if (verbose && system.vc_runtime)
    text = and_then(text, say("Visual C++ runtime {}", *system.vc_runtime));
  if (system.avx == false) text = and_then(text, say("a processor without AVX"));
  return text;
}

Message describe(const Gpu& gpu) {
  // The PCI bus tells no more of these than their maker.
  Message text = gpu.name == "AMD graphics"     ? say("AMD graphics")
                 : gpu.name == "Intel graphics" ? say("Intel graphics")
                                                : to_message(gpu.name);
  if (gpu.memory) text = and_then(text, to_message(format_bytes(*gpu.memory)));
  if (gpu.capability) text = and_then(text, say("compute capability {}", *gpu.capability));
  return text;
}

Message describe(const Driver& driver) {
  if (driver.state == DriverState::missing) return say("none");
  if (driver.state == DriverState::failing) return say("does not start");
  if (!driver.cuda)
    return driver.version ? to_message(*driver.version) : say("assumed to be the newest");
  const Message runs = say("runs CUDA up to {}", *driver.cuda);
  return driver.version ? and_then(to_message(*driver.version), runs) : runs;
}

void show_recommendation(const Console& console, const Snapshot& machine,
                         const Recommendation& recommendation, const Placement& placement,
                         bool verbose) {
  const auto& plan = recommendation.plan;
  console.headline(plan ? say("The plan: {}.", summary_of(*plan))
                        : say("No plan fits. {}", recommendation.reasons.at(0)));
  console.blank();
  show_machine(console, machine, verbose);
  if (plan) show_plan(console, machine, *plan, placement, verbose);
  const std::size_t first = plan ? 0 : 1;
  if (recommendation.reasons.size() > first) console.blank();
  for (std::size_t i = first; i < recommendation.reasons.size(); ++i)
    console.item(Mark::bullet, recommendation.reasons[i]);
  for (const Message& warning : recommendation.warnings) console.item(Mark::warning, warning);
}

void show_alternatives(const Console& console, const Message& title,
                       const std::vector<Alternative>& alternatives, const Strings& command) {
  if (alternatives.empty()) return;
  console.blank();
  console.paragraph(title);
  for (const Alternative& alternative : alternatives) {
    console.item(Mark::bullet,
                 say("{}; needs {}", summary_of(alternative.plan), alternative.needs));
    Strings line = command;
    append(line, alternative.arguments);
    console.command(line, 6);
  }
}

}  // namespace gpuready::ui
