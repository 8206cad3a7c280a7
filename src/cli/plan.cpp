#include "cli/parameters.hpp"
#include "cli/plan_parameters.hpp"
#include "cli/preview_view.hpp"
#include "cli/slurm_parameters.hpp"
#include "mirrors/choice.hpp"

namespace gpuready::cli {
namespace {

Result<std::optional<plan::Format>> export_format(const Options& options) {
  const Text typed = options["--export"];
  if (!typed && options["--output"]) return bad_input(say("{} goes with {}.", "-o", "--export"));
  if (!typed) return std::nullopt;
  if (const auto format = named<plan::Format>(lower(*typed))) return format;
  return bad_input(say("There is no format \"{}\".", *typed),
                   say("Choose requirements, conda or dockerfile."));
}

/// Standard output holds the file and nothing else, so that it can be redirected.
Result<> write_export(Context& context, const Options& options, const jobs::Preview& preview,
                      plan::Format format) {
  const Text file = options["--output"];
  TRY_SET(const std::string text, jobs::export_plan(preview, options["name"], format));
  context.json.add("export", Value::object({{"format", name_of(format)}, {"text", text}}));
  if (file) TRY(write_output(*file, text, plan::is_unchanged_export));
  if (context.as_json) return {};
  for (const Message& warning : preview.recommendation.warnings)
    context.talk.item(ui::Mark::warning, warning);
  if (file) {
    context.out.paragraph(say("Wrote {}.", *file));
  } else {
    os::write(os::Stream::output, text);
  }
  return {};
}

Result<ExitCode> run_plan(Context& context, const Options& options) {
  TRY_SET(const std::optional<plan::Format> format, export_format(options));
  TRY(mirrors::mirrors_named(options.words("--mirror"), context.environment));
  TRY_SET(jobs::PlanRequest request, read_plan_request(context, options));
  TRY_SET(const auto cluster, read_cluster_request(options));
  if (cluster) {
    TRY_SET(const jobs::Survey survey,
            jobs::survey_nodes(*cluster, request.wishes.route != Route::cpu, *context.job));
    request.nodes = survey.kinds;
    Strings left_out;
    for (const MachineSummary& node : survey.left_out) left_out.push_back(node.host);
    context.json.add("not_planned_for", left_out);
  }
  TRY_SET(const jobs::Preview preview, jobs::preview_setup(request, context.environment));
  add_to_json(preview, context.json);
  const std::optional<Plan>& plan = preview.recommendation.plan;
  if (format && plan) {
    TRY(write_export(context, options, preview, *format));
  } else if (!context.as_json) {
    show_preview(format ? context.talk : context.out, preview, options);
  }
  return plan ? ExitCode::done : ExitCode::problem;
}

}  // namespace

Command plan_command() {
  auto parameters = plan_parameters();
  parameters.push_back(saved_machine_parameter());
  append(parameters,
         slurm_parameters(say("Plan for the nodes of a Slurm cluster, which short jobs look at"),
                          {"--for", "--driver", "--os", "--from"}));
  parameters.push_back({"--export", "FORMAT",
                        say("Write the plan for another tool: requirements, conda or dockerfile")});
  parameters.push_back({"-o,--output", "FILE", say("Write the export here, in UTF-8")});
  // So that "plan" can stand in for "setup" in any command line.
  parameters.push_back({"-y,--yes", "", {}});
  parameters.push_back({"--mirror", "MIRROR", {}});
  append(parameters, {{"--no-proof", "", {}}, {"--group", "GROUP", {}}, {"--module", "DIR", {}}});
  return {{"plan", say("Show what setup would do; change nothing"), parameters}, run_plan};
}

}  // namespace gpuready::cli
