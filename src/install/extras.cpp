#include "install/extras.hpp"

#include "model/requirement.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace gpuready::install {
namespace {

/// ">=1.20,<2" of "numpy >= 1.20, < 2 --hash=…". Empty under a marker, which only the installer can
/// judge.
std::string versions_in(std::string_view line) {
  if (contains(line, ";")) return {};
  return parse_requirement(line.substr(0, line.find(" --")), {}).value_or(Requirement()).versions;
}

/// A pin is one exact version or an upper limit.
bool rules_out(const std::string& versions, const std::string& pin) {
  const std::string pinned = versions_in(pin);
  if (pinned.starts_with("==")) return !allows(versions, pinned.substr(2));
  return std::ranges::any_of(split(versions, ','), [&](std::string_view clause) {
    const auto start = std::min(clause.find_first_not_of(">=~"), clause.size());
    return start > 0 && !allows(pinned, replace_all(clause.substr(start), ".*", ""));
  });
}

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
Strings mentioned(const Strings& lines, std::string_view text) {
  Strings names;
  for (std::size_t at = 0; at < text.size();) {
    std::string name = package_name(text.substr(at));
    at += name.size() + 1;
    // A full stop has become a dash.
    if (name.ends_with('-')) name.pop_back();
    if (!name.empty()) names.push_back(name);
  }
  Strings found;
  for (const std::string& line : lines) {
    if (has(names, name_in(line))) found.push_back(line.substr(0, line.find(" --")));
  }
  return found;
}

}  // namespace

std::string name_in(std::string_view line) {
  const std::string name = package_name(line);
  return line.starts_with('-') || line.substr(name.size()).find_first_of(":+") == 0 ? "" : name;
}

bool is_tensorflow(std::string_view package) {
  return has(words("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-intel"), package);
}

std::optional<Version> tensorflow_among(const Strings& extras) {
  for (const std::string& line : extras) {
    const std::string versions = versions_in(line);
    if (!is_tensorflow(name_in(line)) || !versions.starts_with("==")) continue;
    const auto version = Version::parse(replace_all(versions.substr(2), ".*", ""));
    if (!version || versions.ends_with('*')) return version;
    return Version{(*version)[0], (*version)[1], (*version)[2]};
  }
  return std::nullopt;
}

Result<Strings> fit_to_plan(const Strings& extras, const Plan& plan) {
  Strings kept;
  for (const std::string& line : extras) {
    const std::string name = name_in(line);
    const std::string* pin = find_first(plan.pins, [&](const std::string& one) {
      return name_in(one) == name || (is_tensorflow(name) && is_tensorflow(name_in(one)));
    });
    if (pin != nullptr && rules_out(versions_in(line), *pin)) {
      return fail(say("{} conflicts with {}, which this plan needs.", line, *pin), leave_it_out());
    }
    if (!is_tensorflow(name)) kept.push_back(line);
  }
  return kept;
}

Strings limits_of(const Plan& plan) {
  Strings limits;
  for (const char* package : {"tensorflow", "tensorflow-cpu", "tensorflow-gpu"}) {
    if (package != plan.package) limits.push_back(package + ("==" + plan.tensorflow.str()));
  }
  return limits;
}

bool is_twin(std::string_view line, const Plan& plan) {
  const std::string name = name_in(line);
  // On Windows, tensorflow-intel is what the plan's own package requires.
  return is_tensorflow(name) && name != plan.package && name != "tensorflow-intel";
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
      find_first(chosen, [&](const std::string& line) { return has(twins, name_in(line)); });
  if (twin == nullptr) return {};
  return fail(say("Your packages need {}, which would overwrite the files that TensorFlow {} needs "
                  "for CUDA {}.",
                  name_in(*twin), plan.tensorflow, (*plan.cuda)[0]),
              say("PyTorch and JAX bring such packages. Give them an environment of their own, or "
                  "take their CPU builds."));
}

std::string requirements_text(const Strings& lines) {
  return "\xEF\xBB\xBF" + join(lines, "\n") + '\n';
}

bool is_refusal(std::string_view output) { return start_of_refusal(output) == 0; }

std::optional<Error> conflict_in(std::string_view transcript, const Strings& extras,
                                 const Plan& plan) {
  const std::size_t start = start_of_refusal(transcript);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view refusal = transcript.substr(start);
  const std::string added = join(mentioned(extras, refusal), ", ");
  if (added.empty()) return std::nullopt;
  Strings fixed = plan.pins;
  append(fixed, limits_of(plan));
  const std::string pins = join(mentioned(fixed, refusal), ", ");
  return Error{Error::Kind::failed,
               pins.empty() ? say("{} cannot be installed with Python {} and TensorFlow {}.", added,
                                  plan.python, plan.tensorflow)
                            : say("{} conflicts with {}, which this plan needs.", added, pins),
               leave_it_out(), last_lines(refusal, 12)};
}

std::string file_url(const std::string& absolute_path) {
  const std::string path =
      os::platform().is_windows ? replace_all(absolute_path, "\\", "/") : absolute_path;
  // A network path brings its own host; a drive letter needs a slash before it.
  std::string url = path.starts_with("//")  ? "file:"
                    : path.starts_with('/') ? "file://"
                                            : "file:///";
  for (const char c : path) {
    const bool is_plain = is_alphanumeric(c) || contains("/:-._~", {&c, 1});
    url += is_plain ? std::string(1, c) : '%' + hex(static_cast<unsigned char>(c), 2);
  }
  return url;
}

}  // namespace gpuready::install
