#include "jobs/examine.hpp"

#include <chrono>

#include <set>
#include "catalog/causes.hpp"
#include "catalog/modules.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/project_rules.hpp"
#include "inspect/examine.hpp"
#include "inspect/machine.hpp"
#include "inspect/pythons.hpp"
#include "installers/tools.hpp"
#include "jobs/fleet.hpp"
#include "model/redaction.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/platform.hpp"
#include "plan/bridge_notes.hpp"
#include "plan/planner.hpp"
#include "plan/project_plan.hpp"
#include "project/reader.hpp"
#include "store/bridge_files.hpp"
#include "store/manifest.hpp"

namespace gpuready::jobs {
namespace {

Value without_names(const Snapshot& machine, const os::Environment& environment) {
  const std::string host = os::host_name();
  const Strings users = {os::user_name(),
                         environment.text("USERDOMAIN"),
                         environment.text("USER"),
                         environment.text("LOGNAME"),
                         environment.text("USERNAME"),
                         environment.text("SUDO_USER"),
                         os::file_name(environment.text("HOME")),
                         os::file_name(environment.text("USERPROFILE"))};
  return redact(to_json(machine), users,
                {host, std::string(split(host, '.').front()), environment.text("COMPUTERNAME"),
                 environment.text("HOSTNAME")});
}

/// Those whose module is in none of the Python's folders.
std::vector<Import> absent_imports(const Project& project, const Python& python) {
  std::set<std::string> modules;
  for (const std::string& site : python.sites) {
    for (const std::string& name : os::names_in(site))
      modules.insert(name.substr(0, name.find('.')));
  }
  std::vector<Import> absent = project.imports;
  std::erase_if(absent, [&](const Import& one) {
    return modules.contains(one.module()) || python.package(one.package) != nullptr ||
           one.package == "tensorflow";
  });
  return absent;
}

/// For an environment of gpuready's whose plan was made for another GPU or driver than today's.
void judge_plan(const Snapshot& machine, const std::optional<store::Manifest>& manifest,
                Diagnosis& diagnosis) {
  if (!manifest || !manifest->plan.uses_cuda() || !manifest->plan.wheel_file.empty() ||
      main_gpu(machine) == nullptr)
    return;
  const catalog::Catalog& catalog = catalog::embedded();
  if (plan::make_plan(catalog, machine, wishes_for(manifest->plan)).plan) return;
  Wishes any;
  any.framework = manifest->plan.release.framework;
  any.bridge = manifest->plan.bridge;
  const auto other = plan::make_plan(catalog, machine, any).plan;
  if (!other || other->needs_work_by_hand()) return;
  const Fix fix{
      say("Plan again for this GPU and driver. Your packages and the path of Python stay."),
      {{"gpuready", "upgrade", manifest->name}}};
  const Message detail =
      say("It was set up for another GPU or driver. {} would fit.", other->release.title());
  if (has_error(diagnosis.findings)) diagnosis.findings.front().fix = fix;
  const auto place = std::ranges::count(diagnosis.findings, Severity::error, &Finding::severity);
  diagnosis.findings.insert(
      diagnosis.findings.begin() + place,
      {"upgrade-needed",
       Severity::warning,
       manifest->name,
       say("{}: {}. {}", say("Warning"), catalog::cause("upgrade-needed").title, detail),
       {},
       fix});
  diagnosis.details.insert(diagnosis.details.begin() + place, {Link::other, detail});
}

void judge_bridge(const Python& python, const store::Manifest& manifest, Diagnosis& diagnosis) {
  if (store::has_bridge_files(python.prefix, manifest.plan)) {
    diagnosis.bridge = manifest.plan.bridge;
    return;
  }
  const catalog::Cause& cause = catalog::cause("bridge-damaged");
  const Message detail = say("Without them, code for TensorFlow {} does not run.",
                             manifest.plan.bridge->tensorflow.first(2));
  const Fix fix{say("Put them back."), {{"gpuready", "setup", manifest.name}}};
  diagnosis.findings.insert(diagnosis.findings.begin(),
                            {"bridge-damaged",
                             Severity::error,
                             manifest.name,
                             say("{}: {}. {}", say("Cause"), cause.title, detail),
                             {},
                             fix});
  diagnosis.details.insert(diagnosis.details.begin(), {Link::framework, detail});
  diagnosis.verdict = Verdict::broken;
  diagnosis.headline = say("This project will not run in this Python: {}.", cause.title);
}

/// `plan` is that of the Python's environment, if gpuready made it.
void judge_project(Project project, const std::string& path, const Plan* plan,
                   Examination& examination) {
  const Software& software = *examination.machine.software;
  if (!software.python || !software.python->problem.empty()) return;
  plan::drop_hopeless_limits(catalog::embedded(), installers::own_platform(), project);
  if (plan != nullptr && plan->bridge) plan::see_through_bridge(*plan, project);
  // What setup would leave out is no fault that it could mend.
  for (Import& one : project.imports) {
    const catalog::Modules& modules = catalog::modules();
    if (catalog::is_listed(modules.other_frameworks, one.package) ||
        (modules.windows_only.contains(one.package) && !os::platform().is_windows))
      one.package.clear();
  }
  const bool reads_as_name = path.find_first_of("./\\") == std::string::npos;
  diagnose::add_project_findings(project, reads_as_name ? os::join_path(".", path) : path, software,
                                 absent_imports(project, *software.python), examination.diagnosis);
}

}  // namespace

Result<Examination> examine(const ExamineRequest& request, const os::Environment& environment) {
  const catalog::Catalog& catalog = catalog::embedded();
  Examination examination;
  PythonRequest wanted = request.python;
  if (wanted.project) {
    TRY_SET(examination.project, project::read_project(*wanted.project, environment));
    if (!wanted.framework) wanted.framework = examination.project->framework;
  }
  TRY_SET(const auto python, choose_python(wanted, Prefer::python_on_path, environment));
  Software software = inspect::read_software(catalog, python, wanted.framework, environment);
  if (software.build() == nullptr) {
    for (const inspect::FoundPython& other :
         inspect::find_pythons(environment, own_prefixes(environment))) {
      if (inspect::has_module(inspect::read_interpreter(other.path, environment),
                              module_of(software.framework)))
        software.elsewhere.push_back(other.path);
    }
  }

  const auto start = std::chrono::steady_clock::now();
  TRY_SET(const inspect::DriverAnswers answers,
          inspect::ask_driver(inspect::environment_for_driver(software, environment)));
  examination.driver_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  examination.machine = inspect::snapshot_of(os::read_machine(), answers);
  if (const auto volume = software.python ? os::volume_of(software.python->prefix) : std::nullopt;
      volume && os::is_writable(software.python->prefix))
    examination.machine.system.free_disk = volume->free_bytes;
  examination.machine.software = std::move(software);
  examination.diagnosis = diagnose::diagnose(catalog, examination.machine, request.requires_gpu);
  const auto& found = examination.machine.software->python;
  const auto manifest = found ? store::manifest_of_python(found->path) : std::nullopt;
  judge_plan(examination.machine, manifest, examination.diagnosis);
  if (manifest && manifest->plan.bridge && manifest->state != store::State::incomplete)
    judge_bridge(*found, *manifest, examination.diagnosis);
  if (examination.project)
    judge_project(*examination.project, *wanted.project, manifest ? &manifest->plan : nullptr,
                  examination);
  return examination;
}

Result<Examination> examine_saved(const std::string& file, bool requires_gpu) {
  TRY_SET(const Report report, load_report(file));
  return Examination{report.machine, fleet::diagnose_report(report, requires_gpu)};
}

Result<Snapshot> snapshot_for_sharing(const PythonRequest& python,
                                      const os::Environment& environment) {
  TRY_SET(const Examination seen, examine({python}, environment));
  return snapshot_from_json(without_names(seen.machine, environment));
}

Result<> examine_all(const ExamineRequest& request, const os::Environment& environment,
                     const std::function<void(const ExaminedPython&)>& on_python) {
  const catalog::Catalog& catalog = catalog::embedded();
  TRY_SET(Snapshot machine, inspect::read_machine(catalog, {}, environment));
  inspect::Survey survey(catalog, environment);

  for (const inspect::FoundPython& one :
       inspect::find_pythons(environment, own_prefixes(environment))) {
    machine.software = survey.read(one.path, request.python.framework);
    on_python({one.path, one.source, *machine.software,
               diagnose::diagnose(catalog, machine, request.requires_gpu)});
  }
  return {};
}

}  // namespace gpuready::jobs
