#include "cli/proof_request.hpp"

#include "base/encoding.hpp"
#include "catalog/causes.hpp"
#include "catalog/directml.hpp"
#include "cli/failure_notes.hpp"
#include "cli/python_choice.hpp"
#include "inspect/driver_query.hpp"
#include "inspect/examine.hpp"
#include "inspect/machine.hpp"
#include "inspect/visible_gpus.hpp"
#include "install/home.hpp"

namespace gpuready::cli {

Result<std::vector<int>> gpu_numbers(const std::string& given) {
  constexpr std::uint64_t most = 1023;
  const std::string folded = fold_width(given);
  std::vector<int> numbers;
  for (const std::string_view piece : split(folded, ',')) {
    const auto number = parse_number(trim(piece));
    if (!number || *number > most)
      return bad_input(say("\"{}\" is not a GPU's number.", piece),
                       say("They count from 0. See them with: gpuready watch --once"));
    if (has(numbers, static_cast<int>(*number)))
      return bad_input(say("GPU {} is given twice.", *number));
    numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

Result<std::uint64_t> positive_number(std::string_view option, std::string_view given,
                                      std::uint64_t most) {
  const auto number = parse_number(trim(fold_width(given)));
  if (number && *number >= 1 && *number <= most) return *number;
  return bad_input(say("{} takes a whole number from 1 to {}, not \"{}\".", option, most, given));
}

std::vector<Parameter> proof_parameters() {
  auto parameters = python_parameters();
  append(parameters,
         {framework_parameter(),
          {"--device", "N", say("This GPU, counting from 0 among those that are visible")},
          {"--require-gpu", "", say("Fail unless the work runs on a GPU")},
          {"--time-limit", "SECONDS", say("How long a step may take before it counts as hung")}});
  return parameters;
}

Result<prove::Request> proof_request(const Context& context, const Options& options,
                                     bool needs_python) {
  constexpr std::uint64_t a_day = 86400;
  prove::Request request{
      {}, prove::Expect::either, false, context.environment, os::system_temporary_folder()};
  TRY_SET(const auto framework, chosen_framework(options));
  if (const Text limit = options["--time-limit"]) {
    TRY_SET(const std::uint64_t seconds, positive_number("--time-limit", *limit, a_day));
    request.time_limit = std::chrono::seconds(seconds);
  }
  std::vector<int> device;
  if (options["--device"]) {
    TRY_SET(device, gpu_numbers(*options["--device"]));
    if (device.size() > 1) return bad_input(say("{} takes one GPU at a time.", options.command));
  }
  const auto python = choose_python(context, options);
  if (!python && (needs_python || options["--python"] || options["name"]))
    return fail(python.error());
  request.python = python.value_or("");
  request.framework = framework.value_or(Framework::tensorflow);
  if (python) {
    const Software software =
        inspect::read_software(catalog::embedded(), *python, framework, context.environment);
    request.framework = software.framework;
    request.libraries = inspect::nvidia_libraries_in_order(software);
    request.directml = catalog::directml().is_used_by(software);
  }
  if (request.directml && needs_python) {
    if (!device.empty()) {
      return bad_input(say("--device counts NVIDIA's GPUs, and this Python uses DirectML."),
                       say("Choose its GPU with the variable DML_VISIBLE_DEVICES."));
    }
    request.expect = prove::Expect::gpu;
  }
  const auto manifest = python ? install::manifest_of_python(*python) : std::nullopt;
  // The plan says nothing of a framework that the user added.
  if (manifest && request.framework == Framework::tensorflow && !request.directml) {
    request.compiles_ptx = manifest->plan.compiles_ptx;
    if (device.empty()) request.left_out = manifest->plan.left_out;
    request.expect =
        manifest->plan.device() == Device::gpu ? prove::Expect::gpu : prove::Expect::cpu;
  }
  if (options.has("--require-gpu") || !device.empty()) request.expect = prove::Expect::gpu;
  if (!device.empty()) {
    TRY_SET(const auto visible, inspect::VisibleGpus::find(context.environment));
    // With no GPU at all, verify goes on, since its first step says why.
    if (visible.empty() && options.command == "verify") return request;
    TRY_SET(request.environment, visible.only(device));
  }
  return request;
}

void complete_findings(std::vector<Finding>& findings, const std::string& transcript) {
  constexpr auto vague =
      words("import-failed", "computation-failed", "native-crash", "gpu-not-listed", "ran-on-cpu");
  for (Finding& finding : findings) {
    const auto step = named<StepId>(finding.subject);
    if (has(vague, finding.id)) {
      // How a rung died says nothing of a framework: an illegal instruction there is not about AVX.
      std::string output = join(finding.evidence, "\n");
      if (!step || !is_native(*step))
        output = join({transcript, output, finding.message.english()}, "\n");
      const Explanation explanation = explain_child(output);
      if (const Finding* cause = explanation.cause();
          cause != nullptr && cause->severity == Severity::error && !has(vague, cause->id)) {
        finding = {cause->id,
                   finding.severity,
                   finding.subject,
                   cause->message,
                   finding.evidence.empty() ? cause->evidence : finding.evidence,
                   cause->fix};
      }
    }
    const auto* cause = find_first(catalog::causes(),
                                   [&](const catalog::Cause& one) { return one.id == finding.id; });
    if (cause != nullptr && finding.fix.summary.empty()) {
      finding.message = say("{}. {}", finding.message, cause->meaning);
      finding.fix = cause->fix(inspect::own_package_os());
    }
  }
}

}  // namespace gpuready::cli
