#include "plan/fit.hpp"

namespace gpuready::plan {
namespace {

using Stage = Obstacle::Stage;

Message span(const std::vector<Version>& versions) {
  if (versions.size() == 1) return to_message(versions.front());
  return say("{} to {}", versions.front(), versions.back());
}

std::optional<Obstacle> against_glibc(const System& system, const std::optional<Version>& needed,
                                      const Message& subject) {
  // Python from conda-forge needs this much, whatever the wheel's tag says.
  const Version minimum = std::max(needed.value_or(Version()), Version{2, 17});
  if (!system.glibc || *system.glibc >= minimum) return std::nullopt;
  return Obstacle{Stage::machine, say("{} needs glibc {} or newer, and this system has {}.",
                                      subject, minimum, *system.glibc)};
}

std::optional<Obstacle> against_range(const Gpu& gpu, const catalog::CapabilityRange& range,
                                      const Wheel& wheel, const Message& library) {
  if (range.too_old(*gpu.capability)) {
    return Obstacle{Stage::gpu,
                    say("{} needs {}, which has dropped the {} (compute capability {}).",
                        title_of(wheel), library, gpu.name, *gpu.capability)};
  }
  if (range.too_new(*gpu.capability)) {
    return Obstacle{Stage::gpu,
                    say("{} needs {}, which is too old for the {}: it supports compute "
                        "capabilities up to {}, and this GPU has {}.",
                        title_of(wheel), library, gpu.name, range.highest, *gpu.capability)};
  }
  return std::nullopt;
}

std::optional<Obstacle> against_build(const Gpu& gpu, const Wheel& wheel,
                                      const catalog::Build& build, const catalog::GpuCode& code) {
  if (!gpu.capability) {
    return Obstacle{Stage::gpu, say("The compute capability of the {} is not known.", gpu.name)};
  }
  const ComputeCapability& capability = *gpu.capability;
  if (has(build.fails_on, capability)) {
    return Obstacle{Stage::gpu, say("{} lists the {}, and then aborts when it trains there.",
                                    title_of(wheel), gpu.name)};
  }
  if (build.fails_with(capability)) {
    return Obstacle{Stage::gpu, say("{} is too old for the {}: it lists this GPU, and then fails "
                                    "to compute on it.",
                                    title_of(wheel), gpu.name)};
  }
  if (!code.runs_on(capability)) {
    return Obstacle{Stage::gpu, say("{} has no code for the {} (compute capability {}).",
                                    title_of(wheel), gpu.name, capability)};
  }
  return std::nullopt;
}

Message driver_name(const Driver& driver) {
  if (driver.version) return to_message(*driver.version);
  return say("one for CUDA {}", driver.cuda.value_or(Version()));
}

}  // namespace

std::optional<WheelPlatform> platform_of(const System& system) {
  if (system.os == Os::windows) return WheelPlatform::windows;
  if (system.architecture == "x86_64") return WheelPlatform::linux;
  if (is_arm(system)) return WheelPlatform::linux_arm;
  return std::nullopt;
}

std::string title_of(const Wheel& wheel) {
  return wheel.release().title() + (wheel.variant.empty() ? "" : '+' + wheel.variant);
}

bool has_gpu_code(const Wheel& wheel) {
  if (wheel.framework != Framework::tensorflow) return wheel.variant != "cpu";
  const Version merged_packages{2, 1};
  if (wheel.platform == WheelPlatform::linux_arm) return false;
  return wheel.package == "tensorflow-gpu" ||
         (wheel.package == "tensorflow" && wheel.version >= merged_packages);
}

std::optional<Obstacle> machine_against_wheel(const catalog::Catalog& catalog, const Query& query,
                                              const Wheel& wheel) {
  if (wheel.platform != platform_of(query.system)) {
    return Obstacle{Stage::release, say("The wheel is built for {}, not for this system.",
                                        name_of(wheel.platform))};
  }
  if (const auto& python = query.wishes.python; python && !has(wheel.pythons, python->first(2))) {
    return Obstacle{Stage::python, say("{} is built for Python {}, not for {}.", title_of(wheel),
                                       span(wheel.pythons), *python)};
  }
  // People bring their own wheel precisely because it was built without AVX.
  if (query.system.avx == false && catalog.needs_avx(wheel.version) && wheel.file.empty()) {
    return Obstacle{Stage::machine, say("{} {} and later need AVX, which this processor lacks.",
                                        title_of(catalog.framework), *catalog.avx_from)};
  }
  return against_glibc(query.system, wheel.glibc, to_message(title_of(wheel)));
}

std::optional<Obstacle> gpus_against_build(const catalog::Catalog& catalog, const Query& query,
                                           const Wheel& wheel, const catalog::Build& build,
                                           const catalog::GpuCode& code) {
  for (const Gpu& gpu : query.gpus()) {
    if (auto obstacle = against_build(gpu, wheel, build, code)) return obstacle;
    if (lacks_vmm(catalog, wheel.version, gpu)) {
      return Obstacle{Stage::gpu, say("{} needs virtual memory management, which the {} "
                                      "lacks, as many virtual GPUs do.",
                                      title_of(wheel), gpu.name)};
    }
  }
  if (!lacks_nvml(catalog, wheel.version, query.driver)) return std::nullopt;
  return Obstacle{Stage::gpu, say("{} finds no GPU without the driver's management "
                                  "library, NVML, which is missing here or does not start.",
                                  title_of(wheel))};
}

std::optional<Obstacle> machine_against_stack(const catalog::Catalog& catalog, const Query& query,
                                              const Wheel& wheel, const catalog::Stack& stack) {
  const Message cuda = say("CUDA {}", stack.cuda);
  if (auto obstacle = against_glibc(query.system, stack.glibc, cuda)) return obstacle;
  for (const Gpu& gpu : query.gpus()) {
    for (const auto& obstacle :
         {against_range(gpu, catalog.toolkit_before(stack.cuda).gpus, wheel, cuda),
          against_range(gpu, catalog.cudnn_release(stack.cudnn)->gpus, wheel,
                        say("cuDNN {}", stack.cudnn))}) {
      if (obstacle) return obstacle;
    }
  }
  return std::nullopt;
}

catalog::DriverNeed driver_for(const catalog::Catalog& catalog, const Query& query,
                               const catalog::GpuCode& code, const catalog::Stack& stack) {
  catalog::DriverNeed need;
  for (const Gpu& gpu : query.gpus())
    need = stricter(need, driver_need(catalog, code, stack.cuda, *gpu.capability, query.system.os));
  return need;
}

std::optional<Obstacle> driver_against_code(const catalog::Catalog& catalog, const Query& query,
                                            const Wheel& wheel, const catalog::GpuCode& code,
                                            const catalog::Stack& stack) {
  // The GPUs of one machine share its driver, so the one that needs the most is the one to name.
  const std::vector<Gpu> gpus = query.gpus();
  const Gpu* neediest = nullptr;
  catalog::DriverNeed need;
  for (const Gpu& gpu : gpus) {
    const auto own = driver_need(catalog, code, stack.cuda, *gpu.capability, query.system.os);
    if (meets(query.driver_of(gpu), own) || !(need < own)) continue;
    neediest = &gpu;
    need = own;
  }
  if (neediest == nullptr) return std::nullopt;
  const Message driver = driver_name(query.driver_of(*neediest));
  if (code.cuda_to_compile_on(*neediest->capability) == need.cuda) {
    return Obstacle{Stage::driver,
                    say("{} needs driver {} or newer to compile its code for the {}, "
                        "and this driver is {}.",
                        title_of(wheel), need.version, neediest->name, driver)};
  }
  return Obstacle{Stage::driver,
                  say("{} needs driver {} or newer for {}, and this driver is {}.", title_of(wheel),
                      need.version, say("CUDA {}", stack.cuda), driver)};
}

}  // namespace gpuready::plan
