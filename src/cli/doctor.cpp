#include "cli/examination.hpp"
#include "cli/failure_notes.hpp"
#include "cli/mirror_choice.hpp"
#include "diagnose/diagnose.hpp"
#include "inspect/examine.hpp"
#include "inspect/machine.hpp"
#include "inspect/pythons.hpp"
#include "inspect/saved_machine.hpp"
#include "install/repairs.hpp"
#include "ui/diagnosis_view.hpp"
#include "ui/live_progress.hpp"

namespace gpuready::cli {
namespace {

Result<Examination> examine_saved(const Options& options) {
  Examination saved;
  TRY_SET(saved.machine, inspect::load_snapshot(*options["--from"]));
  saved.diagnosis =
      diagnose::diagnose(catalog::embedded(), saved.machine, options.has("--require-gpu"));
  return saved;
}

Result<ExitCode> diagnose_all(Context& context, const Options& options) {
  const catalog::Catalog& catalog = catalog::embedded();
  TRY_SET(const std::optional<Framework> framework, chosen_framework(options));
  TRY_SET(Snapshot machine, inspect::read_machine(catalog, {}, context.environment));
  Value pythons = Value::list();
  const auto found = inspect::find_pythons(context.environment, own_prefixes(context));
  inspect::Survey survey(catalog, context.environment);
  bool any_broken = false;
  for (const inspect::FoundPython& one : found) {
    machine.software = survey.read(one.path, framework);
    const Diagnosis diagnosis = diagnose::diagnose(catalog, machine, options.has("--require-gpu"));
    const Python& python = *machine.software->python;
    const FrameworkBuild* build = machine.software->build();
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
    if (!context.as_json)
      ui::show_python_row(context.out, *machine.software, diagnosis, one.source);
  }
  context.json.add("pythons", pythons);
  if (!context.as_json) {
    context.out.paragraph(found.empty() ? say("No Python was found. Make one with:")
                                        : say("To see one in full:"));
    context.out.command(found.empty()
                            ? Strings{"gpuready", "setup"}
                            : Strings{"gpuready", "doctor", "--python", found.front().path});
  }
  return any_broken ? ExitCode::problem : ExitCode::done;
}

/// One repair can bring the next fault to light, as when a CPU build gives way to a GPU build.
Result<Strings> mend_in_rounds(const Context& context, const Options& options, Examination& now) {
  constexpr int most_rounds = 4;
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  const ui::Console& console = context.screen();
  Strings made;
  for (int round = 0; round < most_rounds && !now.diagnosis.repair.empty(); ++round) {
    const Software& software = *now.machine.software;
    const std::vector<Message> changes = describe(now.diagnosis.repair, software.framework);
    if (std::ranges::all_of(changes, [&](const Message& line) { return has(made, line.str()); }))
      break;
    ui::show_diagnosis(console, now.machine, now.diagnosis, false);
    TRY(context.preview_and_ask(options, changes));
    ui::LiveProgress progress(context.talk, options.has("--verbose"));
    TRY(install::apply_repair(home, now.diagnosis.repair, software, context.environment, progress)
            .map_error(with_cause));
    for (const Message& line : changes) made.push_back(line.str());
    console.blank();
    TRY_SET(now, examine(context, options));
  }
  return made;
}

Result<ExitCode> run_doctor(Context& context, const Options& options) {
  if (options.has("--all")) return diagnose_all(context, options);
  const auto home = install::Home::find(context.environment);
  if (options.has("--fix")) TRY(home.and_then(install::recover));
  if (home && !options.has("--from") && install::is_half_done(*home)) {
    context.talk.item(ui::Mark::warning,
                      say("A change of gpuready's is half done. To roll it back: gpuready undo"));
  }
  TRY_SET(Examination now,
          options.has("--from") ? examine_saved(options) : examine(context, options));
  Strings made;
  if (options.has("--fix")) {
    TRY(apply_mirror(context, options));
    TRY_SET(made, mend_in_rounds(context, options, now));
  }

  const Diagnosis& diagnosis = now.diagnosis;
  const auto& software = now.machine.software;
  add_to_json(diagnosis, context.json);
  context.json.add("python", software && software->python ? software->python->path : Value());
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
          {"--all", "", say("A line for every Python on this computer"), {"name", "--python"}},
          {"--from",
           "FILE",
           say("Diagnose the machine in a saved report"),
           {"name", "--python", "--framework", "--all"}},
          {"--fix", "", say("Mend what can be mended inside the environment"), {"--all", "--from"}},
          mirror_parameter(),
          {"--require-gpu", "", say("Count a machine without a GPU as a fault")},
          yes_parameter()});
  return {{"doctor", say("Say whether TensorFlow will use the GPU and, if not, why (the default)"),
           parameters},
          run_doctor};
}

}  // namespace gpuready::cli
