#include "cli/wsl_view.hpp"

#include "cli/preview_view.hpp"
#include "ui/plan_view.hpp"
#include "ui/proof_view.hpp"

namespace gpuready::cli {
namespace {

/// Ends a run that `findings` stop before anything is installed.
Result<ExitCode> stop_for(Context& context, const std::vector<Finding>& findings) {
  if (context.as_json) {
    const Finding& first = findings.front();
    Strings hint = {first.fix.summary.str()};
    for (const Strings& command : first.fix.commands)
      hint.push_back(command_line(command, context.out.shell()));
    return fail(first.message, to_message(join(hint, "\n")), join(first.evidence, "\n"));
  }
  context.talk.blank();
  context.out.headline(say("Nothing was installed."));
  for (const Finding& finding : findings) {
    context.out.blank();
    context.out.item(ui::Mark::fail, finding.message);
    if (!finding.evidence.empty()) context.out.verbatim(join(finding.evidence, "\n"), 4);
    ui::show_advice(context.out, finding.fix);
  }
  return ExitCode::problem;
}

void show_use(const ui::Console& console, const wsl::Guest& guest, const Value& report) {
  const Value& environment = report["environment"];
  const std::string& python = environment["python"].text();
  console.blank();
  console.paragraph(say("To run a script from a Windows terminal, in the script's folder:"));
  console.command(guest.command({python, "train.py"}));
  console.paragraph(
      say("In PyCharm, choose Add Interpreter, On WSL, {}. In VS Code, install the WSL extension, "
          "connect to {} and run \"Python: Select Interpreter\". Give either this Python:",
          guest.name, guest.name));
  console.verbatim(python);
  if (!report["kernel"].is_null())
    console.paragraph(say("Its kernel is known to any Jupyter that runs inside {}.", guest.name));
  console.paragraph(say("To make it the \"python\" of a terminal inside {}:", guest.name));
  console.verbatim(environment["activate"].text());
  console.paragraph(say("The other commands, such as list, doctor and remove, run inside too:"));
  console.command(guest.command({"gpuready", "list"}));
  console.paragraph(say(
      "To make the same environment elsewhere, give setup --distribution and --lock this file:"));
  console.verbatim(guest.windows_path(environment["lock"].text()));
}

void show_report(const ui::Console& console, const wsl::Guest& guest, const Value& report,
                 const Options& options, const Plan& expected) {
  const auto proof = wsl::proof_in(report);
  console.blank();
  if (report["plan"]["pins"].texts() != expected.pins) {
    console.paragraph(report["plan"].is_null()
                          ? say("No plan fits inside {}.", guest.name)
                          : say("Inside {}, the plan differs from the one above:", guest.name));
    for (const std::string& reason : report["reasons"].texts())
      console.item(ui::Mark::bullet, to_message(reason));
    if (proof) console.blank();
  }
  if (proof) ui::show_proof(console, *proof);
  if (!proof && !report["environment"].is_null()) {
    console.headline(
        say("{} is installed. The proof was left out.", report["environment"]["name"].text()));
    show_use(console, guest, report);
    return;
  }
  if (proof && proof->passed()) {
    ui::show_proof_fixes(console, *proof);
    show_use(console, guest, report);
    return;
  }
  if (proof) {
    const std::string& name = report["environment"]["name"].text();
    console.blank();
    console.paragraph(
        say("The environment {} is kept in {}, marked as unproven. To look for the reason, to "
            "check it again, or to remove it:",
            name, guest.name));
    for (const char* command : {"doctor", "setup", "remove"})
      console.command(guest.command({"gpuready", command, name}));
  }
  ui::show_alternatives(console, say("The next plans to try:"), wsl::alternatives_in(report),
                        command_for_same_machine("setup", options));
}

/// "machine" stays Windows, and what Linux saw of itself goes beside it.
void add_report(const Value& report, const Snapshot& machine, Value& json) {
  for (const std::string& key : report.keys()) {
    if (key != "schema" && key != "error")
      json.add(key == "machine" ? "wsl_machine" : key, report[key]);
  }
  json.add("machine", to_json(machine));
}

}  // namespace

std::vector<wsl::Argument> arguments_for_wsl(std::vector<Parameter> parameters,
                                             const Options& options) {
  using Kind = wsl::Argument::Kind;
  constexpr auto for_windows = words("--route", "--distribution", "--os", "--yes");
  parameters.push_back({"--verbose", "", {}});
  std::vector<wsl::Argument> arguments;
  for (const Parameter& parameter : parameters) {
    const std::string key = parameter.long_name();
    if (!options.has(key) || has(for_windows, key)) continue;
    if (parameter.kind.empty()) arguments.push_back({key});
    const Kind kind = parameter.kind.starts_with("DIR") ? Kind::folder
                      : parameter.kind.starts_with("FILE") || parameter.kind == "PATH" ? Kind::file
                                                                                       : Kind::text;
    for (const std::string& value : options.words(key))
      arguments.push_back({key.starts_with("--") ? key : "", kind, value});
  }
  return arguments;
}

Result<ExitCode> show_wsl_setup(Context& context, const Options& options,
                                const jobs::SetupOutcome& outcome) {
  const jobs::Preview& preview = outcome.preview;
  const auto& [findings, guest, report, succeeded] = *outcome.wsl;
  if (has(report.keys(), "plan")) {
    add_report(report, preview.machine, context.json);
  } else {
    add_to_json(preview, context.json);
  }
  TRY(outcome.ending);
  if (!findings.empty()) {
    context.json.add("verdict", name_of(Verdict::broken));
    context.json.add("findings", to_json(findings));
  }
  // Without a plan, its reasons have said what stands in the way.
  if (!preview.recommendation.plan) return ExitCode::problem;
  if (!guest) return stop_for(context, findings);
  if (!context.as_json)
    show_report(context.out, *guest, report, options, *preview.recommendation.plan);
  return succeeded ? ExitCode::done : ExitCode::problem;
}

}  // namespace gpuready::cli
