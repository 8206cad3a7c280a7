#include "cli/proposal.hpp"

#include "cli/mistaken_words.hpp"
#include "cli/request.hpp"
#include "inspect/free_disk.hpp"
#include "inspect/saved_machine.hpp"
#include "install/extras.hpp"
#include "install/tools.hpp"
#include "os/platform.hpp"
#include "plan/planner.hpp"
#include "plan/tensorrt.hpp"
#include "ui/plan_view.hpp"

namespace gpuready::cli {
namespace {

Result<Snapshot> read_snapshot(const Context& context, const Options& options) {
  if (options["--from"]) return inspect::load_snapshot(*options["--from"]);
  TRY_SET(const inspect::Description description, read_description(options));
  return inspect::read_machine(catalog::embedded(), description, context.environment);
}

bool can_be_carried_out(const Plan& plan) {
  return plan.route != Route::wsl && plan.platform == install::own_platform();
}

Result<> fit_to_system(const install::Bundle& bundle, const System& system, Wishes& wishes) {
  const bool for_windows = bundle.lock.plan.platform == WheelPlatform::windows;
  if (!for_windows && system.os == Os::windows && bundle.lock.plan.device() == Device::gpu) {
    wishes.route = Route::wsl;
  } else if (for_windows != (system.os == Os::windows)) {
    return bad_input(for_windows ? say("The bundle is for Windows, and this is Linux.")
                                 : say("The bundle is for Linux. Install it inside WSL2, or make "
                                       "one with --os windows."));
  }
  if (bundle.glibc && system.glibc && *system.glibc < *bundle.glibc) {
    return fail(say("{} needs glibc {} or newer, and this system has {}.", bundle.file,
                    *bundle.glibc, *system.glibc),
                say("Make a bundle with an older --tensorflow."));
  }
  return {};
}

Message short_list(const Requirements& extras) {
  constexpr std::size_t most = 8;
  Strings shown = extras.options;
  for (const Requirement& package : extras.packages) shown.push_back(package.text);
  const std::size_t count = shown.size();
  shown.resize(std::min(count, most));
  return count > most ? say("{} and {} more", join(shown, ", "), count - most)
                      : to_message(join(shown, ", "));
}

/// With no plan for both --tensorflow and a line for TensorFlow, says if they rule each other out.
Result<> check_agreement(const Proposal& proposal) {
  Wishes by_flags = proposal.request.wishes;
  if (by_flags.requirements.empty() || (!by_flags.tensorflow && !by_flags.wheel)) return {};
  by_flags.requirements.clear();
  auto plan = plan::make_plan(catalog::embedded(), proposal.machine, by_flags).plan;
  if (plan) TRY(install::fit_to_plan(proposal.request.extras, *plan));
  return {};
}

void add_warnings(Proposal& proposal) {
  Planning& planning = proposal.planning;
  append(planning.warnings, proposal.extras.notes);
  if (!planning.plan->wheel_file.empty() && proposal.machine.system.avx == false &&
      planning.plan->tensorflow >= catalog::embedded().avx_from) {
    planning.warnings.push_back(
        say("This processor lacks AVX. Your wheel runs only if it was built without it; the "
            "official ones from {} on crash as they are imported.",
            catalog::embedded().avx_from));
  }
}

}  // namespace

Result<Proposal> make_proposal(const Context& context, const Options& options) {
  Proposal proposal;
  const auto home = install::Home::find(context.environment);
  if (home) TRY(refuse_mistaken_words(options, *home, context.out.shell()));
  TRY_SET(proposal.request, read_request(options, context.environment));
  proposal.extras = proposal.request.extras;
  TRY_SET(proposal.machine, read_snapshot(context, options));
  const install::Request& request = proposal.request;
  Planning& planning = proposal.planning;
  if (request.bundle)
    TRY(fit_to_system(*request.bundle, proposal.machine.system, proposal.request.wishes));
  planning = plan::make_plan(catalog::embedded(), proposal.machine, request.wishes);
  if (!planning.plan) return check_agreement(proposal).map([&] { return proposal; });
  if (options.has("--tensorrt")) {
    proposal.request.extras.add(Requirements::of(plan::add_tensorrt(
        catalog::embedded(), proposal.machine, proposal.request.wishes, planning)));
  }
  if (request.lock) {
    if (request.lock->plan.platform != planning.plan->platform) {
      return bad_input(say("The lock is for {}, and its packages do not run on this system.",
                           name_of(request.lock->plan.platform)));
    }
    planning.reasons = {say("Every version comes from {}, and fits this machine.",
                            request.bundle ? request.bundle->file : *options["--lock"])};
    planning.plan->pins = install::pins_under(*request.lock, planning.plan->pins);
    if (request.bundle) planning.plan->download_bytes = 0;
    planning.alternatives.clear();
  }
  if (options["--from"] || options.command == "bundle" || !can_be_carried_out(*planning.plan)) {
    TRY_SET(proposal.extras, install::fit_to_plan(request.extras, *planning.plan));
    add_warnings(proposal);
    return proposal;
  }

  TRY(home);
  TRY_SET(proposal.target, install::choose_target(*home, request, *planning.plan));
  const install::Manifest& manifest = proposal.target->manifest;
  if (manifest.plan.tensorflow != planning.plan->tensorflow ||
      manifest.plan.route != planning.plan->route) {
    planning = {{},
                {say("The environment {} was set up with this plan. A new one would get {}.",
                     manifest.name, ui::summary_of(*planning.plan))},
                {},
                {}};
  }
  planning.plan = manifest.plan;
  proposal.extras = proposal.target->extras;
  add_warnings(proposal);
  proposal.actions = install::actions_left(*proposal.target);
  proposal.machine.system.free_disk =
      inspect::free_disk(proposal.target->prefix, context.environment);
  return proposal;
}

void add_to_json(const Proposal& proposal, Value& json) {
  add_to_json(proposal.planning, json);
  json.add("extras", proposal.extras.lines());
  json.add("machine", to_json(proposal.machine));
  json.add("actions", to_json(proposal.actions, proposal.planning.plan.value_or(Plan())));
}

Strings command_for_same_machine(const std::string& command, const Options& options) {
  Strings words = {"gpuready", command};
  for (const char* option : {"--for", "--os"}) {
    if (const Text value = options[option]) append(words, {option, *value});
  }
  return words;
}

Strings words_for_extras(const Proposal& proposal, const Options& options) {
  Strings words;
  // A line that limits TensorFlow would rule the other plans out.
  const auto limits = [](const Requirement& one) { return !one.versions.all.empty(); };
  if (std::ranges::any_of(proposal.request.wishes.requirements, limits)) return words;
  for (const std::string& file : options.words("--requirement")) append(words, {"-r", file});
  if (options.has("--with")) words.emplace_back("--with");
  append(words, options.words("--with"));
  if (options.has("--jupyter")) words.emplace_back("--jupyter");
  return words;
}

void show_proposal(const ui::Console& console, const Proposal& proposal, const Options& options) {
  ui::Placement placement;
  if (const auto& target = proposal.target) {
    placement = {target->prefix, proposal.actions.empty(),
                 os::exists(install::cached_marker(target->manifest))};
  }
  Planning planning = proposal.planning;
  if (planning.plan && !proposal.extras.lines().empty()) {
    planning.reasons.push_back(
        say("Added, in versions that fit the pins: {}", short_list(proposal.extras)));
  }
  ui::show_planning(console, proposal.machine, planning, placement, options.has("--verbose"));
  Strings command = command_for_same_machine(options.command, options);
  if (options["--export"]) append(command, {"--export", *options["--export"]});
  if (options["--output"]) append(command, {"-o", *options["--output"]});
  const bool place_is_free = !proposal.target || !proposal.target->exists;
  if (options["name"] && place_is_free) command.insert(command.begin() + 2, *options["name"]);
  if (options["--prefix"])
    append(command,
           {"--prefix", place_is_free ? *options["--prefix"] : prefix_beside(placement.prefix)});
  append(command, words_for_extras(proposal, options));
  ui::show_alternatives(console, say("Other plans:"), proposal.planning.alternatives, command);
}

}  // namespace gpuready::cli
