#include "install/installers.hpp"

#include "install/conda_installer.hpp"
#include "install/layout.hpp"
#include "install/prefix_repair.hpp"
#include "install/tools.hpp"
#include "os/machine.hpp"

namespace gpuready::install {
namespace {

Result<> python_from_conda(Workshop& workshop, const std::string& micromamba, const Target& target,
                           const std::optional<Lock>& lock) {
  if (target.from_bundle) {
    const std::string bundle = os::join_path(target.prefix, layout::bundle);
    TRY(os::make_folders(workshop.conda_cache()));
    for (const std::string& name : os::names_in(os::join_path(bundle, "conda"))) {
      const std::string cached = os::join_path(workshop.conda_cache(), name);
      TRY(os::remove_tree(cached));
      TRY(os::link_or_copy(os::join_path(bundle, "conda/" + name), cached));
    }
    TRY(conda_unpack(workshop, micromamba, target.prefix, os::join_path(bundle, "conda.txt")));
  } else {
    TRY(conda_install(
        workshop, micromamba, target.prefix,
        lock && !lock->conda.empty() ? lock->conda : conda_specs(target.manifest.plan)));
  }
  return repair_pasted_prefix(workshop, target);
}

std::optional<Version> python_of_venv(const std::string& prefix) {
  const std::string settings = os::read_file(os::join_path(prefix, "pyvenv.cfg")).value_or("");
  for (const std::string_view line : split(settings, '\n')) {
    if (line.starts_with("version_info")) return Version::parse(trim(split(line, '=').back()));
  }
  return std::nullopt;
}

/// uv takes a fitting Python that the machine has, or else downloads one.
Result<> python_from_uv(Workshop& workshop, Target& target) {
  TRY_SET(const std::string uv, get_uv(workshop, pythons_on_path(workshop)));
  Plan& plan = target.manifest.plan;
  std::string wanted = plan.python.str();
  if (!plan.other_pythons.empty()) {
    wanted = ">=" + plan.other_pythons.front().str() + ",<" +
             Version{plan.python[0], plan.python[1] + 1}.str();
  }
  TRY(workshop.run(say("uv"),
                   {uv, "venv", "--allow-existing", "--seed", "--python", wanted, target.prefix}));
  const auto made = python_of_venv(target.prefix);
  if (!made) return fail(say("uv did not say which Python it used."));
  if (!plan.other_pythons.empty()) plan.python = made->first(2);
  target.manifest.python = layout::venv_python();
  return {};
}

}  // namespace

Strings pythons_on_path(const Workshop& workshop) {
  Strings pythons;
  for (const char* name : {"python3", "python"}) {
    if (auto python = os::find_program(name, workshop.environment())) pythons.push_back(*python);
  }
  return pythons;
}

Result<> install_python(Workshop& workshop, Target& target, const std::optional<Lock>& lock) {
  target.manifest.python = layout::conda_python();
  const auto micromamba = get_micromamba(workshop, target.manifest.plan.platform);
  if (micromamba) return python_from_conda(workshop, *micromamba, target, lock);

  Error error = micromamba.error();
  // Without conda-forge's Python there is no Visual C++ runtime either, and TensorFlow needs it
  // too.
  if (is_interruption(error) || !error.hint.empty()) return fail(error);
  error.hint =
      say("Put micromamba on PATH or beside gpuready, or set GPUREADY_GITHUB_URL to a mirror of "
          "GitHub.");
  if (!target.manifest.plan.conda.empty() || (lock && !lock->conda.empty())) return fail(error);
  const auto made = python_from_uv(workshop, target);
  if (made) {
    workshop.progress().note(say("micromamba could not be had, so Python {} came from uv.",
                                 target.manifest.plan.python));
    return {};
  }
  if (is_interruption(made.error())) return made;
  return fail(say("{} uv could not supply Python either: {}", error.message, made.error().message),
              error.hint, made.error().output);
}

Strings conda_specs(const Plan& plan) {
  Strings specs = {"python=" + plan.python.str(), "pip"};
  // conda's pip brings it. Otherwise the pin would have uv take conda's files away again.
  std::ranges::copy_if(plan.pins, std::back_inserter(specs),
                       [](const std::string& pin) { return pin.starts_with("setuptools<"); });
  append(specs, plan.conda);
  return specs;
}

Result<> install_with_conda(Workshop& workshop, const Strings& specs, const std::string& folder) {
  TRY_SET(const std::string micromamba, get_micromamba(workshop, own_platform()));
  return conda_install(workshop, micromamba, folder, specs);
}

Result<> unpack_with_conda(Workshop& workshop, Strings specs, const std::string& folder) {
  specs.emplace_back("--no-deps");
  return install_with_conda(workshop, specs, folder);
}

Result<Value> solve_with_conda(Workshop& workshop, const Strings& specs, WheelPlatform platform,
                               const std::optional<Version>& glibc) {
  TRY_SET(const std::string micromamba, get_micromamba(workshop, own_platform()));
  // micromamba would look at this machine. The kernel is that of the same age as glibc 2.17.
  const os::Environment own = workshop.environment();
  if (glibc) {
    workshop.environment().set("CONDA_OVERRIDE_GLIBC", glibc->str());
    workshop.environment().set("CONDA_OVERRIDE_LINUX", "3.10");
  } else {
    workshop.environment().set("CONDA_OVERRIDE_WIN", "10");
  }
  const Result<Value> solved =
      conda_solve(workshop, micromamba, os::join_path(workshop.scratch(), "solved"), specs,
                  conda_subdir(platform));
  workshop.environment() = own;
  return solved.map([](const Value& actions) { return actions["LINK"]; });
}

}  // namespace gpuready::install
