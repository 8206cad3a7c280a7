#include "cli/request.hpp"

#include "base/encoding.hpp"
#include "install/extras.hpp"
#include "install/wheel_file.hpp"

namespace gpuready::cli {
namespace {

/// Takes "2.10", and what people carry over from elsewhere: "v2.10", "==2.10.1", "2.10.*", "2.x".
Result<std::optional<Version>> read_version(const Text& typed, const char* option,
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
  if (is_preview && std::string_view(option) == "--tensorflow") {
    return fail(say("TensorFlow {} is not known yet: gpuready installs releases only.", *typed),
                say("Install it with pip. gpuready doctor can still check it."));
  }
  return bad_input(say("\"{}\" is not a version for {}.", *typed, option),
                   say("Give one such as {}.", example));
}

template <class Enum>
Result<std::optional<Enum>> read_choice(const Text& typed, const char* option) {
  if (!typed) return std::nullopt;
  if (const auto value = named<Enum>(replace_all(lower(*typed), "wsl2", "wsl"))) return value;
  const auto names = names_of(Enum{});
  return bad_input(say("\"{}\" is not a choice for {}.", *typed, option),
                   say("Choose one of: {}.", join({names.begin(), names.end()}, ", ")));
}

/// The wheel that a lock was made with: the one given, or one of that name beside the lock, or
/// the one where it was.
Result<Wheel> wheel_of_lock(const install::Lock& lock, const Options& options) {
  const std::string name = os::file_name(lock.plan.wheel_file);
  const std::string beside = os::join_path(os::parent_path(*options["--lock"]), name);
  const std::string file =
      options["--wheel"].value_or(os::exists(beside) ? beside : lock.plan.wheel_file);
  if (!os::exists(file)) {
    return bad_input(say("The lock was made with the wheel {}, which is not here.", name),
                     say("Give it with --wheel."));
  }
  TRY_SET(const std::string checksum, install::sha256_of_file(file));
  if (checksum != lock.wheel_sha256)
    return bad_input(say("{} is not the wheel that the lock was made with.", file));
  return install::read_wheel_file(file);
}

Result<Requirements> read_extras(const Options& options, const os::Environment& environment) {
  Requirements extras;
  for (const std::string& file : options.words("--requirement")) {
    TRY_SET(const Requirements lines, install::read_requirements(file, environment));
    extras.add(lines);
  }
  for (const std::string& word : options.words("--with")) {
    TRY_SET(const Requirements lines, install::read_extra(word));
    extras.add(lines);
  }
  if (options.has("--jupyter")) extras.add(Requirements::of({"ipykernel"}));
  return extras;
}

/// The file of --wheel, or else of a line for TensorFlow. Empty if there is none.
Result<std::string> own_wheel(const Options& options, const std::vector<Requirement>& lines) {
  std::string file = options["--wheel"].value_or("");
  for (const Requirement& line : lines) {
    if (!line.url.empty() && line.wheel_parts().empty())
      return bad_input(
          say("gpuready installs TensorFlow from wheels only, and {} is not one.", line.url));
    if (file.empty() && !line.marker && line.hashes.empty()) file = install::path_of_url(line.url);
  }
  return file;
}

}  // namespace

std::vector<Parameter> wish_parameters() {
  return {
      {"name", "NAME", say("A name for the environment; by default one such as tf2.10")},
      {"--prefix", "DIR", say("Put it in this folder; downloads go to the same drive")},
      {"--tensorflow", "VERSION", say("Such as 2.10 or 2.4.0; by default the newest that fits")},
      {"--python-version", "VERSION", say("Such as 3.10; by default the newest that fits")},
      {"--route", "ROUTE",
       say("Where CUDA comes from: wheels, conda, system, wsl; or directml; or cpu for none")},
      {"--distribution", "NAME", say("Take route wsl, in this WSL2 distribution")},
      {"--wheel", "FILE", say("Install this TensorFlow wheel")},
      {"--lock",
       "FILE",
       say("Make the same environment as this gpuready.lock"),
       {"--tensorflow", "--python-version", "--route"}},
      {"--from-bundle",
       "FILE",
       say("Install this bundle, without a network"),
       {"--tensorflow", "--python-version", "--route", "--wheel", "--lock"}},
      {"--with", "PACKAGE...", say("Add packages, such as pandas or \"pillow<10\"")},
      {"-r,--requirement", "FILE", say("Add the packages of a requirements.txt"), {}, true},
      {"--tensorrt", "", say("Add the matching TensorRT, if this TensorFlow uses it")},
      {"--jupyter", "", say("Register it as a Jupyter kernel")},
      {"--for", "GPU", say("Plan for this GPU, such as \"GTX 1050\", or none")},
      {"--driver", "VERSION", say("Plan for this NVIDIA driver, such as 456.71, or none")},
      {"--os", "SYSTEM", say("Plan for windows, linux or wsl")}};
}

Parameter saved_machine_parameter() {
  return {"--from",
          "FILE",
          say("Plan for the machine in a saved report or plan --json"),
          {"--for", "--driver", "--os"}};
}

Result<install::Request> read_request(const Options& options, const os::Environment& environment) {
  install::Request request{options["name"], options["--prefix"], {}, std::nullopt};
  Wishes& wishes = request.wishes;
  if (options["name"]) TRY(install::check_name(*options["name"]));
  TRY_SET(request.extras, read_extras(options, environment));
  if (options["--from-bundle"]) {
    TRY_SET(request.bundle, install::read_bundle(*options["--from-bundle"]));
    request.lock = request.bundle->lock;
    request.lock->plan.wheel_file.clear();
  } else if (options["--lock"]) {
    TRY_SET(request.lock, install::load_lock(*options["--lock"]));
    TRY_SET(const Requirements own,
            install::own_builds_of(*request.lock, *options["--lock"], request.extras));
    request.extras.add(own);
  }
  if (request.lock) {
    const Plan& plan = request.lock->plan;
    wishes = {plan.tensorflow, plan.python, plan.route, std::nullopt, plan.cuda};
    if (options["--distribution"]) wishes.route = Route::wsl;
    if (!plan.wheel_file.empty() || options["--wheel"]) {
      TRY_SET(wishes.wheel, wheel_of_lock(*request.lock, options));
    }
    return request;
  }
  TRY_SET(wishes.tensorflow, read_version(options["--tensorflow"], "--tensorflow", 1,
                                          say("{} or {}", "2.10", "2.4.0")));
  wishes.requirements = install::tensorflow_among(request.extras);
  TRY_SET(wishes.python,
          read_version(options["--python-version"], "--python-version", 2, to_message("3.10")));
  TRY_SET(wishes.route, read_choice<Route>(options["--route"], "--route"));
  if (options["--distribution"]) {
    if (wishes.route.value_or(Route::wsl) != Route::wsl)
      return bad_input(say("--distribution is for route wsl, not {}.", name_of(*wishes.route)));
    wishes.route = Route::wsl;
  }
  TRY_SET(const std::string wheel, own_wheel(options, wishes.requirements));
  if (!wheel.empty()) {
    TRY_SET(wishes.wheel, install::read_wheel_file(wheel));
    if (wishes.tensorflow && !wishes.wheel->version.starts_with(*wishes.tensorflow)) {
      return bad_input(
          say("The wheel is TensorFlow {}, not {}.", wishes.wheel->version, *wishes.tensorflow));
    }
  }
  return request;
}

Result<inspect::Description> read_description(const Options& options) {
  TRY_SET(const std::optional<Os> os, read_choice<Os>(options["--os"], "--os"));
  return inspect::Description{options["--for"], options["--driver"], os};
}

}  // namespace gpuready::cli
