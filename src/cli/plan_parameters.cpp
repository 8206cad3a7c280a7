#include "cli/plan_parameters.hpp"

#include "base/encoding.hpp"
#include "cli/mistaken_words.hpp"
#include "cli/parameters.hpp"

namespace gpuready::cli {
namespace {

/// Takes "2.10", and what people carry over from elsewhere: "v2.10", "==2.10.1", "2.10.*", "2.x".
Result<std::optional<Version>> read_version(const Text& typed, const std::string& option,
                                            std::size_t fewest_parts, const Message& example) {
  if (!typed) return std::nullopt;
  std::string text = lower(trim(fold_width(*typed)));
  if (text == "latest") return std::nullopt;
  text.erase(0, text.find_first_not_of("=v"));
  if (text.ends_with(".*") || text.ends_with(".x")) text.resize(text.size() - 2);
  const auto version = Version::parse(text);
  if (version && version->size() >= fewest_parts && version->size() <= 3) return version;
  const bool is_preview =
      contains(text, "nightly") ||
      (Version::parse_start(text) && (contains(text, "dev") || contains(text, "rc")));
  if (const auto framework = named<Framework>(option.substr(2)); is_preview && framework) {
    return fail(say("{} {} is not known yet: gpuready installs releases only.",
                    title_of(*framework), *typed),
                say("Install it with pip. gpuready doctor can still check it."));
  }
  return bad_input(say("\"{}\" is not a version for {}.", *typed, option),
                   say("Give one such as {}.", example));
}

Result<OtherWish> read_release(Framework framework, std::string typed) {
  const auto examples =
      std::array{say("{} or {}", "2.10", "2.4.0"), say("{} or {}", "2.7", "1.13.1+cu117"),
                 say("{} or {}", "0.6", "0.7.2+cuda12")};
  OtherWish wish{framework};
  typed = fold_width(typed);
  if (const std::size_t plus = typed.find('+');
      plus != std::string::npos && framework != Framework::tensorflow) {
    wish.variant = lower(trim(typed.substr(plus + 1)));
    typed.resize(plus);
  }
  TRY_SET(wish.version, read_version(typed, option_of(framework), 1,
                                     examples.at(static_cast<std::size_t>(framework))));
  return wish;
}

/// The main framework is the one that --framework names, or else the first that has a version.
Result<jobs::PlanRequest::Choice> read_frameworks(const Options& options, Wishes& wishes) {
  using Choice = jobs::PlanRequest::Choice;
  TRY_SET(std::optional<Framework> main, read_framework(options));
  Choice choice = main ? Choice::main : Choice::none;
  for (const Framework one : all_frameworks) {
    const Text typed = options[option_of(one)];
    if (!typed) continue;
    TRY_SET(const OtherWish wish, read_release(one, *typed));
    if (!main) std::tie(main, choice) = std::pair(one, Choice::named);
    if (one != main) wishes.others.push_back(wish);
    if (one == main)
      std::tie(wishes.version, wishes.variant) = std::tie(wish.version, wish.variant);
  }
  wishes.framework = main.value_or(Framework::tensorflow);
  for (const auto& [option, is_given] :
       {std::pair("--wheel", options.has("--wheel")),
        std::pair("--tensorrt", options.has("--tensorrt")),
        std::pair("--bridge", wishes.bridge_mode == BridgeMode::on),
        std::pair("--route directml", wishes.route == Route::directml)}) {
    if (!is_given) continue;
    if (wishes.framework != Framework::tensorflow)
      return bad_input(
          say("{} is for TensorFlow, not for {}.", option, title_of(wishes.framework)));
    choice = Choice::main;
  }
  return choice;
}

}  // namespace

std::vector<Parameter> plan_parameters() {
  return {
      {"name", "NAME", say("A name for the environment; by default one such as tf2.10")},
      project_parameter(),
      {"--prefix", "DIR", say("Put it in this folder; downloads go to the same drive")},
      {"--framework", "NAME",
       say("tensorflow, pytorch or jax; by default the project's, or else tensorflow")},
      {"--tensorflow", "VERSION", say("Such as 2.10 or 2.4.0; by default the newest that fits")},
      {"--pytorch", "VERSION", say("PyTorch, such as 2.7 or 1.13.1+cu117")},
      {"--jax", "VERSION", say("JAX, such as 0.6 or 0.7.2+cuda12")},
      {"--python-version", "VERSION", say("Such as 3.10; by default the newest that fits")},
      {"--route", "ROUTE",
       say("Where CUDA comes from: wheels, conda, system, wsl; or directml; or cpu for none")},
      {"--bridge", "MODE",
       say("Run old code on a newer TensorFlow: on, off, or auto where a project's own cannot use "
           "the GPU")},
      {"--bridge-host", "VERSION",
       say("Make the bridge on this TensorFlow; by default the oldest that fits")},
      {"--distribution", "NAME", say("Install inside this WSL2 distribution")},
      {"--wheel", "FILE", say("Install this TensorFlow wheel")},
      {"--lock",
       "FILE",
       say("Make the same environment as this gpuready.lock"),
       {"--framework", "--tensorflow", "--pytorch", "--jax", "--python-version", "--route",
        "--bridge", "--bridge-host"}},
      {"--from-bundle",
       "FILE",
       say("Install this bundle, without a network"),
       {"--framework", "--tensorflow", "--pytorch", "--jax", "--python-version", "--route",
        "--bridge", "--bridge-host", "--wheel", "--lock"}},
      {"--with", "PACKAGE...", say("Add packages, such as pandas or \"pillow<10\"")},
      {"-r,--requirement", "FILE", say("Add the packages of a requirements.txt"), {}, true},
      {"--tensorrt", "", say("Add the matching TensorRT, if this TensorFlow uses it")},
      {"--jupyter", "", say("Register it as a Jupyter kernel")},
      {"--for",
       "GPU",
       say("Plan for this GPU, such as \"GTX 1050\", or none; for several, repeat it or use "
           "commas"),
       {},
       true},
      {"--driver", "VERSION", say("Plan for this NVIDIA driver, such as 456.71, or none")},
      {"--os", "SYSTEM", say("Plan for windows, linux or wsl")}};
}

Parameter saved_machine_parameter() {
  return {"--from",
          "FILE",
          say("Plan for the machine in a saved report or plan --json; for several, repeat it or "
              "give a folder"),
          {"--for", "--driver", "--os"},
          true};
}

Text read_gpus(const Options& options) {
  return options.has("--for") ? Text(join(options.words("--for"), ",")) : Text();
}

Result<jobs::PlanRequest> read_plan_request(const Context& context, const Options& options) {
  if (const auto home = store::Home::find(context.environment))
    TRY(refuse_mistaken_words(options, *home, context.out.shell()));
  if (options["name"]) TRY(store::check_name(*options["name"]));
  Wishes wishes;

  TRY_SET(wishes.python,
          read_version(options["--python-version"], "--python-version", 2, to_message("3.10")));
  TRY_SET(wishes.route, read_choice<Route>(options["--route"], "--route"));
  TRY_SET(wishes.bridge_host,
          read_version(options["--bridge-host"], "--bridge-host", 2, to_message("2.10")));
  TRY_SET(const auto mode, read_choice<BridgeMode>(options["--bridge"], "--bridge"));
  if (options["--bridge-host"] && mode == BridgeMode::off)
    return bad_input(say("{} cannot be used with {}.", "--bridge-host", "--bridge off"));
  wishes.bridge_mode =
      options["--bridge-host"] ? BridgeMode::on : mode.value_or(BridgeMode::automatic);
  if (options["--distribution"]) {
    if (wishes.route.value_or(Route::wsl) != Route::wsl)
      return bad_input(
          say("--distribution cannot be used with --route {}.", name_of(*wishes.route)));
    wishes.route = Route::wsl;
  }
  TRY_SET(const auto framework_choice, read_frameworks(options, wishes));
  TRY_SET(const std::optional<Os> os, read_choice<Os>(options["--os"], "--os"));
  return jobs::PlanRequest{.name = options["name"],
                           .prefix = options["--prefix"],
                           .wishes = wishes,
                           .wheel_file = options["--wheel"],
                           .lock_file = options["--lock"],
                           .bundle_file = options["--from-bundle"],
                           .requirement_files = options.words("--requirement"),
                           .packages = options.words("--with"),
                           .wants_kernel = options.has("--jupyter"),
                           .wants_tensorrt = options.has("--tensorrt"),
                           .machine = {read_gpus(options), options["--driver"], os},
                           .machine_files = options.words("--from"),
                           .project = options["--project"],
                           .framework_choice = framework_choice};
}

}  // namespace gpuready::cli
