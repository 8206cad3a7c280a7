#include "prove/judge.hpp"

#include <cmath>

#include "prove/reference.hpp"

namespace gpuready::prove {
namespace {

constexpr std::size_t longest_line = 300;

/// One step's verdict. A failed one has the id of its cause.
struct Ruling {
  Step step;
  std::string cause;
};

Fix new_environment() {
  return {say("Make an environment whose versions fit this machine."), {{"gpuready", "setup"}}};
}

/// TensorFlow wraps a failed import's traceback in an error of its own; the cause is the last
/// error that it quotes.
std::string headline(const std::string& error) {
  const auto lines = split(error, '\n');
  std::string_view chosen = lines.front();
  for (const std::string_view line : lines) {
    if (!line.starts_with(' ') && contains(line, "Error: ")) chosen = line;
  }
  return std::string(trim(chosen).substr(0, longest_line));
}

void rule_on_failure(const Observation& seen, Ruling& ruling) {
  const std::string& error = seen.report["error"].text();
  if (seen.death) {
    ruling.step.detail = say("Python {}", seen.death->describe());
    ruling.cause = seen.death->kind == os::Exit::Kind::timed_out ? "step-timed-out"
                   : seen.death->by_illegal_instruction()        ? "cpu-lacks-avx"
                                                                 : "native-crash";
  } else if (contains(error, "No module named 'tensorflow'")) {
    ruling.step.detail = say("this Python has no TensorFlow");
    ruling.cause = "tensorflow-not-installed";
  } else {
    ruling.step.detail = Message::verbatim(headline(error));
    ruling.cause = seen.id == StepId::import ? "import-failed" : "computation-failed";
  }
}

void rule_on_devices(const Observation& seen, Expect expect, Ruling& ruling) {
  const Strings gpus = seen.report["gpus"].texts();
  ruling.step.value = static_cast<double>(gpus.size());
  ruling.step.device = gpus.empty() ? Device::cpu : Device::gpu;
  ruling.step.detail = gpus.empty() ? say("the CPU only") : Message::verbatim(join(gpus, ", "));
  if (!gpus.empty() || expect != Expect::gpu) return;
  const bool cpu_build = seen.report["cuda"].flag() == false;
  ruling.cause = cpu_build ? "cpu-only-build" : "gpu-not-listed";
  ruling.step.detail =
      cpu_build ? say("no GPU is listed: this build has no CUDA support") : say("no GPU is listed");
}

std::string numbers(const std::vector<double>& values) {
  Strings texts;
  for (const double value : values)
    texts.push_back(decimal(value, value == std::round(value) ? 0 : 3));
  return join(texts, ", ");
}

void rule_on_values(const Observation& seen, Expect expect, Ruling& ruling) {
  Step& step = ruling.step;
  const Reference reference = reference_for(seen.id);
  std::vector<double> values;
  for (const Value& value : seen.report["values"].items())
    values.push_back(value.real().value_or(std::nan("")));
  step.device = named<Device>(seen.report["device"].text()).value_or(Device::cpu);
  if (!values.empty() && !std::isnan(values.back())) step.value = values.back();

  const auto close = [&](double got, double wanted) {
    return std::abs(got - wanted) <= reference.tolerance * std::abs(wanted);
  };
  if (!std::equal(values.begin(), values.end(), reference.values.begin(), reference.values.end(),
                  close)) {
    step.detail = say("gave {} instead of {}", numbers(values), numbers(reference.values));
    ruling.cause = "wrong-result";
  } else if (expect == Expect::gpu && step.device == Device::cpu) {
    step.detail = say("the result is right, but it ran on the CPU");
    ruling.cause = "ran-on-cpu";
  } else if (seen.id == StepId::matmul) {
    step.detail = say("2x3 by 3x2 gives {}", numbers(values));
  } else if (seen.id == StepId::house_price) {
    step.detail = say("x = 7 predicts {}; the exact answer is 14", decimal(values[0], 2));
  } else {
    step.detail = say("one training step took the loss from {} to {}", decimal(values[0], 3),
                      decimal(values[1], 3));
  }
}

Ruling rule_on(const Observation& seen, Expect expect, Device intended) {
  Ruling ruling{{seen.id, StepStatus::pass, intended, seen.seconds, std::nullopt, {}}, {}};
  if (seen.failed()) {
    rule_on_failure(seen, ruling);
  } else if (seen.id == StepId::import) {
    ruling.step.detail = say("TensorFlow {}", seen.report["version"].text());
  } else if (seen.id == StepId::list_devices) {
    rule_on_devices(seen, expect, ruling);
  } else {
    rule_on_values(seen, expect, ruling);
  }
  if (!ruling.cause.empty()) ruling.step.status = StepStatus::fail;
  return ruling;
}

/// TensorFlow's own complaints up to the failed step, or else the last that the step printed.
Strings evidence_for(const std::vector<Observation>& observations, const Observation& failed) {
  constexpr std::size_t most_lines = 6;
  std::string complaints;
  for (const Observation& seen : observations) {
    for (const std::string_view line : split(seen.output, '\n')) {
      const auto mentions = [&](std::string_view words) { return contains(line, words); };
      if (seen.id <= failed.id && !mentions("nvinfer") &&
          std::ranges::any_of(words("Could not load", "cannot load", "cuInit", "Ignoring visible"),
                              mentions)) {
        complaints.append(line).push_back('\n');
      }
    }
  }
  if (failed.death) complaints = failed.output;
  if (const std::string& error = failed.report["error"].text(); contains(trim(error), "\n"))
    complaints = error;
  const std::string kept = last_lines(complaints, most_lines);
  Strings evidence;
  for (const std::string_view line : split(kept, '\n')) {
    if (!line.empty()) evidence.emplace_back(line.substr(0, longest_line));
  }
  return evidence;
}

}  // namespace

Proof judge(const std::vector<Observation>& observations, Expect expect) {
  Proof proof;
  Device intended = Device::cpu;
  bool computes = observations.size() == names_of(StepId{}).size();
  bool all_on_gpu = true;
  for (const Observation& seen : observations) {
    const Ruling ruling = rule_on(seen, expect, intended);
    proof.steps.push_back(ruling.step);
    if (seen.id == StepId::import) proof.tensorflow = seen.report["version"].text();
    if (seen.id == StepId::list_devices) intended = ruling.step.device;
    if (seen.id > StepId::list_devices && ruling.step.device == Device::cpu) all_on_gpu = false;
    if (seen.failed() || ruling.cause == "wrong-result") computes = false;
    if (!ruling.cause.empty() && proof.findings.empty()) {
      proof.findings.push_back({ruling.cause, Severity::error, std::string(name_of(seen.id)),
                                say("The {} step failed: {}", name_of(seen.id), ruling.step.detail),
                                evidence_for(observations, seen), new_environment()});
    }
  }
  for (std::size_t i = proof.steps.size(); i < names_of(StepId{}).size(); ++i) {
    proof.steps.push_back(
        {static_cast<StepId>(i), StepStatus::skip, intended, 0, std::nullopt, say("not reached")});
  }
  if (!computes && proof.findings.empty()) {
    proof.findings.push_back({"native-crash",
                              Severity::error,
                              "python",
                              say("Python ended between two steps."),
                              {},
                              new_environment()});
  }
  proof.verdict = !computes ? Verdict::broken : all_on_gpu ? Verdict::gpu : Verdict::cpu_only;
  return proof;
}

}  // namespace gpuready::prove
