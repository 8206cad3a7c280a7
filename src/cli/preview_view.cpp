#include "cli/preview_view.hpp"

#include "cli/slurm_parameters.hpp"
#include "ui/plan_view.hpp"
#include "ui/project_view.hpp"

namespace gpuready::cli {
namespace {

Message short_list(const Requirements& extras) {
  constexpr std::size_t most = 8;
  Strings shown = extras.options;
  for (const Requirement& package : extras.packages) shown.push_back(package.text);
  const std::size_t count = shown.size();
  shown.resize(std::min(count, most));
  return count > most ? say("{} and {} more", join(shown, ", "), count - most)
                      : to_message(join(shown, ", "));
}

}  // namespace

void add_to_json(const jobs::Preview& preview, Value& json) {
  add_to_json(preview.recommendation, json);
  json.add("extras", preview.extras.lines());
  if (preview.project) json.add("project", to_json(*preview.request.project, *preview.project));
  json.add("machine", to_json(preview.machine));
  if (!preview.kinds.empty()) {
    json.add("kinds", to_json(preview.kinds));
    json.add("held_back_by", to_json(preview.holding_back));
  }
  json.add("actions", to_json(preview.actions, preview.recommendation.plan.value_or(Plan())));
}

Strings command_for_same_machine(const std::string& command, const Options& options) {
  Strings words = {"gpuready", command};
  if (command == "fleet") words.emplace_back("setup");
  for (const char* option : {"--project", "--for", "--os", "--from", "--group", "--module"}) {
    for (const std::string& value : options.words(option)) append(words, {option, value});
  }
  if (options.has("--no-proof")) words.emplace_back("--no-proof");
  return for_same_machines(words, options);
}

Strings words_for_extras(const jobs::Preview& preview, const Options& options) {
  Strings words;
  for (const OtherWish& other : preview.request.wishes.others) {
    if (const Text version = options[option_of(other.framework)])
      words = {"--framework", std::string(name_of(preview.request.wishes.framework)),
               option_of(other.framework), *version};
  }
  // A line that limits the framework would rule the other plans out.
  const auto limits = [](const Requirement& one) { return !one.versions.all.empty(); };
  if (std::ranges::any_of(preview.request.wishes.requirements, limits)) return words;
  for (const std::string& file : options.words("--requirement")) append(words, {"-r", file});
  if (options.has("--with")) words.emplace_back("--with");
  append(words, options.words("--with"));
  if (options.has("--jupyter")) words.emplace_back("--jupyter");
  return words;
}

void show_preview(const ui::Console& console, const jobs::Preview& preview,
                  const Options& options) {
  ui::Placement placement;
  if (const auto& target = preview.target) {
    placement = {target->prefix, preview.actions.empty(),
                 os::exists(install::cached_marker(target->manifest))};
  }
  Recommendation recommendation = preview.recommendation;
  if (recommendation.plan && !preview.extras.lines().empty()) {
    recommendation.reasons.push_back(
        say("Added, in versions that fit this plan: {}", short_list(preview.extras)));
  }
  if (preview.project)
    ui::show_project(console, *preview.request.project, *preview.project, options.has("--verbose"));
  ui::show_recommendation(console, preview.machine, recommendation, placement,
                          options.has("--verbose"));
  Strings command = command_for_same_machine(options.command, options);
  if (options["--export"]) append(command, {"--export", *options["--export"]});
  if (options["--output"]) append(command, {"-o", *options["--output"]});
  const bool place_is_free = !preview.target || !preview.target->exists;
  if (options["name"] && place_is_free)
    command.insert(command.begin() + (options.command == "fleet" ? 3 : 2), *options["name"]);
  if (options["--prefix"])
    append(command,
           {"--prefix", place_is_free ? *options["--prefix"] : prefix_beside(placement.prefix)});
  append(command, words_for_extras(preview, options));
  ui::show_alternatives(console, say("Other plans:"), preview.recommendation.alternatives, command);
}

}  // namespace gpuready::cli
