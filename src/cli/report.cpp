#include "cli/commands.hpp"
#include "cli/parameters.hpp"
#include "fleet/answers.hpp"
#include "inspect/saved_machine.hpp"
#include "jobs/node_report.hpp"
#include "os/files.hpp"
#include "ui/diagnosis_view.hpp"

namespace gpuready::cli {
namespace {

/// Whether the text is a report of ours and nothing else, so that its file may be overwritten.
bool is_only_a_report(std::string_view text) {
  if (text.starts_with("### ") && text.ends_with("</details>\n"))
    return inspect::report_in(text).has_value();
  const Value json = parse_json(text).value_or(Value());
  return !json["summary"].is_null() && snapshot_from_json(json["machine"]).has_value();
}

Result<Report> read_and_make_report(const Context& context, const Options& options) {
  TRY_SET(const jobs::PythonRequest python, read_python_request(options));
  if (!options.has("--named")) {
    for (const char* option : {"--proof", "--no-python", "--project"}) {
      if (options.has(option)) return bad_input(say("{} goes with {}.", option, "--named"));
    }
    TRY_SET(Snapshot machine, jobs::snapshot_for_sharing(python, context.environment));
    return Report{{}, {}, std::move(machine)};
  }
  TRY_SET(const auto depth, read_choice<jobs::ProofDepth>(options["--proof"], "--proof"));
  return jobs::make_named_report(
      {python, !options.has("--no-python"), depth.value_or(jobs::ProofDepth::none)}, *context.job);
}

Result<ExitCode> run_report(Context& context, const Options& options) {
  const Text file = options["--output"];
  const std::string format = lower(options["--format"].value_or(
      options.has("--named") || (file ? lower(*file).ends_with(".json") : context.as_json)
          ? "json"
          : "markdown"));
  if (format == "markdown" && options.has("--named"))
    return bad_input(say("{} cannot be used with {}.", "--named", "--format markdown"));
  if (format != "json" && format != "markdown")
    return bad_input(say("There is no format \"{}\".", format), say("Choose json or markdown."));
  TRY_SET(const Report report, read_and_make_report(context, options));
  // The findings are made anew from the snapshot, so that no name that it lacks stays in their
  // words.
  const Diagnosis diagnosis = fleet::diagnose_report(report, false);
  add_to_json(diagnosis, context.json);
  add_to_json(report, context.json);

  const std::string text = format == "json" ? context.json_text(context.json)
                                            : ui::markdown_report(report.machine, diagnosis);
  if (!file) {
    if (!context.as_json) os::write(os::Stream::output, text);
    return ExitCode::done;
  }
  TRY(write_output(*file, text, is_only_a_report));
  if (!context.as_json && !os::is_device(os::absolute_path(*file)))
    context.out.paragraph(options.has("--named")
                              ? say("Wrote {}.", *file)
                              : say("Wrote {}. User names, host names and credentials are left "
                                    "out; read it before you "
                                    "share it.",
                                    *file));
  return ExitCode::done;
}

}  // namespace

Command report_command() {
  auto parameters = python_parameters();
  append(parameters,
         {framework_parameter(),
          {"-o,--output", "FILE", say("Write it here; as JSON if the name ends in .json")},
          {"--format", "FORMAT", say("markdown or json")},
          {"--named", "",
           say("Keep the names of this computer and its user, for a summary of your own machines")},
          {"--proof", "none|native|full",
           say("With --named, add the checks of verify --native, or all of verify")},
          {"--no-python", "", {}},
          {"--project", "PATH", {}}});
  return {{"report", say("Describe this set-up for a bug report, without names or credentials"),
           parameters},
          run_report};
}

}  // namespace gpuready::cli
