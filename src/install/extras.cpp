#include "install/extras.hpp"

#include "base/lists.hpp"
#include "model/requirement.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace gpuready::install {
namespace {

std::size_t start_of_refusal(std::string_view transcript) {
  std::size_t start = std::string_view::npos;
  // uv's words, then pip's.
  for (const char* opening : {"No solution found", "Cannot install", "No matching distribution"})
    start = std::min(start, transcript.find(opening));
  return start;
}

Message leave_it_out() {
  return say("Ask for another version of it, leave it out, or choose another --tensorflow.");
}

/// Those of `lines` whose package stands in `text` as a word.
Strings mentioned(const std::vector<Requirement>& lines, std::string_view text) {
  Strings names;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view word = written_name(text.substr(at));
    at += word.size() + 1;
    // Without the full stop that may end a sentence.
    if (!word.empty())
      names.push_back(package_name(word.substr(0, word.find_last_not_of('.') + 1)));
  }
  Strings found;
  for (const Requirement& line : lines) {
    if (has(names, line.name)) found.push_back(line.text);
  }
  return found;
}

Failure conflicts_with(const Requirement& line, const std::string& pin) {
  return fail(say("{} conflicts with {}, which this plan needs.", line.text, pin), leave_it_out());
}

/// Says whether the line must still go to the installer, for its address or its hashes.
Result<bool> fit_tensorflow(const Requirement& line, Plan& plan, std::vector<Message>& notes) {
  if (!allows_release(line, plan.tensorflow)) return conflicts_with(line, plan.pins.front());
  const bool is_same_package = line.name == plan.package && plan.wheel_file.empty();
  for (const Specifier& one : line.versions.all) {
    if (one.allows(plan.tensorflow.str())) continue;
    // Post-releases are for Linux alone, and a local build is only at its address.
    const bool can_be_had =
        one.version->local.empty() ? plan.platform != WheelPlatform::windows : !line.url.empty();
    if (can_be_had && is_same_package) {
      plan.pins.front() = plan.package + "==" + one.text;
    } else if (plan.wheel_file.empty()) {
      notes.push_back(say("{} is installed in place of {}.", plan.pins.front(), line.text));
      return false;
    }
  }
  if (is_same_package) return line.names_its_files();
  if (!line.url.empty() && !plan.wheel_file.empty() &&
      os::same_place(path_of_url(line.url), plan.wheel_file))
    return false;
  if (line.names_its_files() || (line.name != "tensorflow" && line.name != plan.package)) {
    notes.push_back(say("{} is installed in place of {}.",
                        plan.wheel_file.empty() ? plan.pins.front() : plan.wheel_file, line.text));
  }
  return false;
}

Result<> fit_to_pins(const Requirement& line, Plan& plan, std::vector<Message>& notes) {
  const auto is_ruled_out = [&](const std::string& pin) {
    const auto limit = Requirement::parse(pin);
    return limit && limit->name == line.name && !limit->versions.overlaps(line.versions);
  };
  while (std::string* pin = find_first(plan.pins, is_ruled_out)) {
    const AdvisedPin* advised =
        find_first(plan.advised, [&](const AdvisedPin& one) { return one.pin == *pin; });
    if (advised == nullptr) return conflicts_with(line, *pin);
    notes.push_back(say("Your {} takes the place of {}, which gpuready advises.", line.text, *pin));
    *pin = advised->needed;
    std::erase(plan.pins, "");
  }
  return {};
}

}  // namespace

std::vector<Requirement> tensorflow_among(const Requirements& extras) {
  std::vector<Requirement> lines = extras.with_constraints();
  std::erase_if(lines, [](const Requirement& one) { return !is_tensorflow(one.name); });
  return lines;
}

Result<Requirements> fit_to_plan(const Requirements& extras, Plan& plan) {
  Requirements kept{extras.options, {}, {}, extras.constraint_files, extras.notes};
  const MarkerValues python = marker_values(plan.platform, plan.python);
  Strings passed_over;
  for (const bool is_constraint : {false, true}) {
    for (const Requirement& line : is_constraint ? extras.constraints : extras.packages) {
      bool stays = line.applies_to(python);
      if (!stays) {
        if (!is_constraint)
          passed_over.push_back(line.name.empty() ? line.url : line.name + line.versions.str());
      } else if (is_tensorflow(line.name)) {
        TRY_SET(stays, fit_tensorflow(line, plan, kept.notes));
      } else if (line.name.starts_with("tf-nightly") ||
                 has(words("intel-tensorflow", "tensorflow-rocm"), line.name)) {
        if (!is_constraint) return conflicts_with(line, plan.pins.front());
      } else {
        TRY(fit_to_pins(line, plan, kept.notes));
      }
      if (stays) (is_constraint ? kept.constraints : kept.packages).push_back(line);
    }
  }
  if (!passed_over.empty())
    kept.notes.push_back(say("Left out, because their markers are for another Python or system: {}",
                             listed(passed_over)));
  return kept;
}

Strings limits_of(const Plan& plan) {
  Strings limits;
  for (const char* package : {"tensorflow", "tensorflow-cpu", "tensorflow-gpu"}) {
    if (package != plan.package) limits.push_back(package + ("==" + plan.tensorflow.str()));
  }
  return limits;
}

bool is_twin(std::string_view package, const Plan& plan) {
  // On Windows, tensorflow-intel is what the plan's own package requires.
  return is_tensorflow(package) && package != plan.package && package != "tensorflow-intel";
}

Strings nvidia_twins(const Plan& plan) {
  Strings twins;
  for (const int cuda : {11, 12, 13}) {
    if (!plan.cuda || cuda == (*plan.cuda)[0]) continue;
    for (const char* library : {"nvidia-cudnn-cu", "nvidia-nccl-cu"})
      twins.push_back(library + std::to_string(cuda));
  }
  return twins;
}

Result<> check_nvidia_twins(const Strings& chosen, const Plan& plan) {
  const Strings twins = nvidia_twins(plan);
  const std::string* twin =
      find_first(chosen, [&](const std::string& line) { return has(twins, package_name(line)); });
  if (twin == nullptr) return {};
  return fail(say("Your packages need {}, which would overwrite the files that TensorFlow {} needs "
                  "for CUDA {}.",
                  package_name(*twin), plan.tensorflow, (*plan.cuda)[0]),
              say("PyTorch and JAX bring such packages. Give them an environment of their own, or "
                  "take their CPU builds."));
}

bool is_refusal(std::string_view output) { return start_of_refusal(output) == 0; }

std::optional<Error> conflict_in(std::string_view transcript, const Requirements& extras,
                                 const Plan& plan) {
  const std::size_t start = start_of_refusal(transcript);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view refusal = transcript.substr(start);
  const std::string added = join(mentioned(extras.with_constraints(), refusal), ", ");
  if (added.empty()) return std::nullopt;
  Strings fixed = plan.pins;
  append(fixed, limits_of(plan));
  const std::string pins = join(mentioned(Requirements::of(fixed).packages, refusal), ", ");
  return Error{Error::Kind::failed,
               pins.empty() ? say("{} cannot be installed with Python {} and TensorFlow {}.", added,
                                  plan.python, plan.tensorflow)
                            : say("{} conflicts with {}, which this plan needs.", added, pins),
               leave_it_out(), last_lines(refusal, 12)};
}

}  // namespace gpuready::install
