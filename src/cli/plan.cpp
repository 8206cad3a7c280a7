#include "cli/mirror_choice.hpp"
#include "cli/output_file.hpp"
#include "cli/proposal.hpp"
#include "cli/request.hpp"
#include "install/extras.hpp"
#include "install/installers.hpp"
#include "plan/export.hpp"

namespace gpuready::cli {
namespace {

Result<std::optional<plan::Format>> export_format(const Options& options) {
  const Text typed = options["--export"];
  if (!typed && options["--output"]) return bad_input(say("-o goes with --export."));
  if (!typed) return std::nullopt;
  if (const auto format = named<plan::Format>(lower(*typed))) return format;
  return bad_input(say("There is no format \"{}\".", *typed),
                   say("Choose requirements, conda or dockerfile."));
}

plan::Recipe recipe_of(const Plan& plan, const Proposal& proposal) {
  const install::Request& request = proposal.request;
  plan::Recipe recipe{plan,
                      request.name.value_or("tf" + plan.tensorflow.first(2).str()),
                      install::conda_specs(plan),
                      {}};
  // conda takes neither in a name.
  for (const char* sign : {" ", "#"}) recipe.name = replace_all(recipe.name, sign, "-");
  if (request.lock && !request.lock->conda.empty()) recipe.conda = request.lock->conda;

  Strings pins = request.lock ? request.lock->pip : plan.pins;
  for (std::string& pin : pins) {
    if (!plan.wheel_file.empty() && package_name(pin) == plan.package)
      pin = install::file_url(plan.wheel_file);
  }
  recipe.pip = Requirements::of(pins);
  // A line with an address or hashes says more than the pin, and has been checked against it.
  for (const Requirement& line : proposal.extras.packages) {
    if (line.names_its_files())
      std::erase_if(recipe.pip.packages,
                    [&](const Requirement& pin) { return pin.name == line.name; });
  }
  recipe.pip.add(proposal.extras);
  return recipe;
}

/// Standard output holds the file and nothing else, so that it can be redirected.
Result<> export_plan(Context& context, const Text& file, const Proposal& proposal, const Plan& plan,
                     plan::Format format) {
  TRY_SET(const std::string text, plan::export_recipe(recipe_of(plan, proposal), format));
  context.json.add("export", Value::object({{"format", name_of(format)}, {"text", text}}));
  if (file) TRY(write_output(*file, text, plan::is_unchanged_export));
  if (context.as_json) return {};
  for (const Message& warning : proposal.planning.warnings)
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
  TRY(mirrors_named(options.words("--mirror"), context.environment));
  TRY_SET(const Proposal proposal, make_proposal(context, options));
  add_to_json(proposal, context.json);
  const std::optional<Plan>& plan = proposal.planning.plan;
  if (format && plan) {
    TRY(export_plan(context, options["--output"], proposal, *plan, *format));
  } else if (!context.as_json) {
    show_proposal(format ? context.talk : context.out, proposal, options);
  }
  return plan ? ExitCode::done : ExitCode::problem;
}

}  // namespace

Command plan_command() {
  auto parameters = wish_parameters();
  parameters.push_back(saved_machine_parameter());
  parameters.push_back({"--export", "FORMAT",
                        say("Write the plan for another tool: requirements, conda or dockerfile")});
  parameters.push_back({"-o,--output", "FILE", say("Write the export here, in UTF-8")});
  // So that "plan" can stand in for "setup" in any command line.
  parameters.push_back({"-y,--yes", "", {}});
  parameters.push_back({"--mirror", "MIRROR", {}});
  return {{"plan", say("Show what setup would do; change nothing"), parameters}, run_plan};
}

}  // namespace gpuready::cli
