#include "cli/commands.hpp"
#include "cli/parameters.hpp"
#include "cli/summary_output.hpp"
#include "jobs/fix.hpp"
#include "jobs/fleet.hpp"
#include "store/journal.hpp"
#include "ui/diagnosis_view.hpp"

namespace gpuready::cli {
namespace {

Result<ExitCode> diagnose_all(Context& context, const jobs::ExamineRequest& request) {
  std::string first;
  Value pythons = Value::list();
  bool any_broken = false;
  TRY(jobs::examine_all(request, context.environment, [&](const jobs::ExaminedPython& one) {
    if (first.empty()) first = one.path;
    const Diagnosis& diagnosis = one.diagnosis;
    const Python& python = *one.software.python;
    const FrameworkBuild* build = one.software.build();
    // A Python that has no framework is not broken for that.
    any_broken = any_broken || (build != nullptr && diagnosis.verdict == Verdict::broken);
    Value json = Value::object(
        {{"python", one.path},
         {"source", one.source},
         {"kind", name_of(python.kind)},
         {"version", python.version},
         {"active", python.active},
         {"framework", build != nullptr ? Value::object({{"name", name_of(build->framework)},
                                                         {"version", build->version}})
                                        : Value()}});
    add_to_json(diagnosis, json);
    pythons.push(json);
    if (!context.as_json) ui::show_python_row(context.out, one.software, diagnosis, one.source);
  }));
  context.json.add("pythons", pythons);
  if (!context.as_json) {
    context.out.paragraph(first.empty() ? say("No Python was found. Make one with:")
                                        : say("To see one in full:"));
    context.out.command(first.empty() ? Strings{"gpuready", "setup"}
                                      : Strings{"gpuready", "doctor", "--python", first});
  }
  return any_broken ? ExitCode::problem : ExitCode::done;
}

Result<jobs::FixOutcome> examine_or_fix(const Context& context, const Options& options,
                                        const jobs::ExamineRequest& request) {
  if (options.has("--fix")) {
    return jobs::fix({request, options["--mirror"]}, *context.job,
                     [&](const jobs::Examination& seen) {
                       ui::show_diagnosis(context.screen(), seen.machine, seen.diagnosis, false);
                     });
  }
  const Text saved = options["--from"];
  if (!saved && store::Home::find(context.environment).map(store::is_half_done).value_or(false)) {
    context.talk.item(ui::Mark::warning,
                      say("A change of gpuready's is half done. To roll it back: gpuready undo"));
  }
  jobs::FixOutcome unchanged;
  TRY_SET(unchanged.now, saved ? jobs::examine_saved(*saved, request.requires_gpu)
                               : jobs::examine(request, context.environment));
  return unchanged;
}

Result<ExitCode> run_doctor(Context& context, const Options& options) {
  TRY_SET(const jobs::PythonRequest python, read_python_request(options));
  const jobs::ExamineRequest request{python, options.has("--require-gpu")};
  if (const Strings places = options.words("--from");
      places.size() > 1 ||
      (!places.empty() && (os::is_folder(places.front()) || options.has("--output")))) {
    TRY(check_summary_files(options));
    TRY_SET(const FleetSummary summary, jobs::sum_up_saved(places, request.requires_gpu));
    return finish_with_summary(context, options, summary);
  }
  if (options.has("--output")) return bad_input(say("{} goes with {}.", "-o", "--from"));
  if (options.has("--all")) return diagnose_all(context, request);
  TRY_SET(const jobs::FixOutcome outcome, examine_or_fix(context, options, request));

  const auto& [now, made] = outcome;
  const Diagnosis& diagnosis = now.diagnosis;
  const auto& software = now.machine.software;
  add_to_json(diagnosis, context.json);
  context.json.add("python", software && software->python ? software->python->path : Value());
  if (now.project) {
    ProjectPlan read;
    read.changes = now.project->changes;
    read.notes = now.project->notes;
    context.json.add("project", to_json(*now.project, read));
  }
  context.json.add("repairs", software ? describe(diagnosis.repair, software->framework)
                                       : std::vector<Message>());
  if (options.has("--fix")) context.json.add("changes", made);
  context.json.add("driver_seconds", now.driver_seconds);
  if (context.as_json && options.has("--verbose"))
    context.json.add("machine", to_json(now.machine));
  if (!context.as_json) {
    ui::show_diagnosis(context.out, now.machine, diagnosis, options.has("--verbose"));
    if (options.has("--fix")) {
      context.out.blank();
      context.out.paragraph(!made.empty() ? say("That is the state after the changes. gpuready "
                                                "undo takes them back, the last first.")
                            : has_error(diagnosis.findings)
                                ? say("Nothing was changed: gpuready cannot mend this by itself.")
                                : say("There was nothing to mend."));
    }
    ui::show_next_step(context.out, now.machine, diagnosis);
  }
  return has_error(diagnosis.findings) ? ExitCode::problem : ExitCode::done;
}

}  // namespace

Command doctor_command() {
  auto parameters = python_parameters();
  append(parameters,
         {framework_parameter(),
          project_parameter(),
          {"--all",
           "",
           say("A line for every Python on this computer"),
           {"name", "--python", "--project"}},
          {"--from",
           "FILE",
           say("Diagnose the machine in a saved report; to sum up several, repeat it or give a "
               "folder"),
           {"name", "--python", "--framework", "--all", "--project"},
           true},
          summary_file_parameter(),
          {"--fix", "", say("Mend what can be mended inside the environment"), {"--all", "--from"}},
          mirror_parameter(),
          {"--require-gpu", "", say("Count a machine without a GPU as a fault")},
          yes_parameter()});
  return {{"doctor", say("Say whether TensorFlow will use the GPU and, if not, why (the default)"),
           parameters},
          run_doctor};
}

}  // namespace gpuready::cli
