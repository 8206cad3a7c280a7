#include "cli/commands.hpp"
#include "inspect/machine.hpp"
#include "install/home.hpp"
#include "install/layout.hpp"
#include "prove/prove.hpp"
#include "ui/live_progress.hpp"
#include "ui/proof_view.hpp"

namespace gpuready::cli {
namespace {

std::optional<std::string> python_in(const std::string& prefix) {
  for (const std::string& place :
       {install::layout::conda_python(), install::layout::venv_python()}) {
    if (std::string python = os::join_path(prefix, place);
        !prefix.empty() && os::is_program(python))
      return python;
  }
  return std::nullopt;
}

/// A program, an environment's folder, or a name on PATH.
Result<std::string> given_python(const std::string& given, const os::Environment& environment) {
  const std::string path = os::absolute_path(given);
  if (os::file_name(given) == given) {
    if (auto on_path = os::find_program(replace_all(given, ".exe", ""), environment))
      return *on_path;
  }
  if (os::is_program(path)) return path;
  if (auto inside = python_in(path)) return *inside;
  return bad_input(say("There is no Python at {}.", given));
}

Result<std::string> choose_python(const Context& context, const Options& options) {
  const os::Environment& environment = context.environment;
  if (options.python) return given_python(*options.python, environment);
  TRY_SET(const install::Home home, install::Home::find(environment));
  if (options.name) {
    TRY_SET(const install::Installation chosen, home.require(*options.name));
    return given_python(chosen.prefix, environment);
  }
  for (const char* variable : {"GPUREADY_PREFIX", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (auto python = python_in(environment.text(variable))) return *python;
  }
  auto ours = home.installations();
  std::erase_if(ours, [](const install::Installation& one) { return !one.manifest; });
  if (ours.size() == 1) return given_python(ours.front().prefix, environment);
  if (ours.size() > 1) {
    return bad_input(
        say("No environment is active, and gpuready has made several: {}.", home.names()),
        say("Give one of these names, or any Python with --python."));
  }
  for (const char* name : {"python", "python3"}) {
    if (auto python = os::find_program(name, environment)) return *python;
  }
  return fail(say("There is no Python on PATH."),
              say("Give one with --python, or make one with: gpuready setup"));
}

Result<prove::Expect> expectation(const Context& context, const Options& options,
                                  const std::optional<install::Manifest>& manifest) {
  if (options.require_gpu) return prove::Expect::gpu;
  if (manifest)
    return manifest->plan.device() == Device::gpu ? prove::Expect::gpu : prove::Expect::cpu;
  const catalog::Catalog& catalog = catalog::embedded();
  TRY_SET(const Snapshot machine, inspect::read_machine(catalog, {}, context.environment));
  const Gpu* gpu = main_gpu(machine);
  return gpu != nullptr && catalog.has_build_for(*gpu) ? prove::Expect::gpu : prove::Expect::either;
}

}  // namespace

Result<ExitCode> run_verify(Context& context, const Options& options) {
  TRY_SET(const std::string python, choose_python(context, options));
  const auto manifest = install::manifest_of_python(python);
  TRY_SET(const prove::Expect expect, expectation(context, options, manifest));

  ui::LiveProgress progress(context.talk, options.verbose);
  progress.begin(say("Check {}", python));
  const auto proof = prove::prove({python, expect, manifest && manifest->plan.compiles_ptx,
                                   context.environment, os::system_temporary_folder()},
                                  progress);
  progress.end(proof && proof->passed());
  TRY(proof);

  context.json.add("python", python);
  add_to_json(*proof, context.json);
  if (!context.as_json) {
    context.talk.blank();
    ui::show_proof(context.out, *proof);
    for (const Finding& finding : proof->findings) {
      context.out.blank();
      context.out.paragraph(say("Fix: {}", finding.fix.summary));
      for (const Strings& command : finding.fix.commands) context.out.command(command);
    }
  }
  return proof->passed() ? ExitCode::done : ExitCode::problem;
}

}  // namespace gpuready::cli
