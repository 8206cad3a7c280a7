#include "prove/prove.hpp"

#include "base/resource.hpp"
#include "os/files.hpp"
#include "prove/judge.hpp"

namespace gpuready::prove {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view report_mark = "@gpuready ";
/// A first import on a slow disk under a virus scanner takes minutes.
constexpr std::chrono::minutes step_limit(10);
constexpr std::chrono::minutes step_limit_with_ptx(45);

/// Follows the probe's output, and keeps what it says about each step.
class Listener {
 public:
  Listener(bool compiles_ptx, Progress& progress)
      : compiles_ptx_(compiles_ptx), progress_(progress) {}

  void hear(std::string_view line) {
    if (!line.starts_with(report_mark)) {
      progress_.line(line);
      output_.append(line).push_back('\n');
      if (output_.size() > mebibyte) output_ = last_lines(output_, 100) + '\n';
      compiles_ptx_ = compiles_ptx_ || contains(line, "jit-compiled from PTX");
      return;
    }
    const Value report = parse_json(line.substr(report_mark.size())).value_or(Value());
    if (const auto begun = named<StepId>(report["begin"].text())) {
      current_ = begun;
      started_ = Clock::now();
      progress_.line(name_of(*begun));
    } else if (current_ && !report["end"].is_null()) {
      finish(report, std::nullopt);
    }
  }

  bool tick() {
    progress_.tick(std::nullopt);
    return Clock::now() - started_ < (compiles_ptx_ ? step_limit_with_ptx : step_limit);
  }

  void process_begins() {
    current_ = StepId::import;
    started_ = Clock::now();
  }

  void process_ended(const os::Outcome& outcome) {
    // The two streams are not in step, so an error's last words may have come after its report.
    if (!seen_.empty() && !current_) seen_.back().output += std::exchange(output_, {});
    if (current_) finish({}, outcome.exit);
  }

  const std::vector<Observation>& seen() const { return seen_; }

 private:
  void finish(const Value& report, std::optional<os::Exit> death) {
    const std::chrono::duration<double> elapsed = Clock::now() - started_;
    Observation observation{*std::exchange(current_, std::nullopt), report, death,
                            std::exchange(output_, {}),
                            report["seconds"].real().value_or(elapsed.count())};
    // Every new process imports again. That is news only if it fails, and then it ends the proof.
    if (observation.id != StepId::import || seen_.empty()) {
      seen_.push_back(std::move(observation));
    } else if (observation.failed()) {
      seen_.front() = std::move(observation);
    }
  }

  bool compiles_ptx_;
  Progress& progress_;
  std::optional<StepId> current_;
  Clock::time_point started_;
  std::string output_;
  std::vector<Observation> seen_;
};

os::Environment probe_environment(const Request& request, const std::string& scratch) {
  os::Environment environment = request.environment;
  // Take little GPU memory, so that the proof works beside a running job.
  environment.set("TF_FORCE_GPU_ALLOW_GROWTH", "true");
  environment.set("KERAS_BACKEND", "tensorflow");
  environment.set("KERAS_HOME", scratch);
  environment.set("PYTHONIOENCODING", "utf-8");
  // From 2.12 on, TensorFlow names a library that it cannot open only when asked to.
  environment.set("TF_CPP_MIN_LOG_LEVEL", "0");
  environment.set("TF_CPP_VMODULE", "dso_loader=1");
  if (request.expect == Expect::cpu) environment.set("CUDA_VISIBLE_DEVICES", "-1");
  for (const char* name : {"TMPDIR", "TEMP", "TMP"}) environment.set(name, scratch);
  return environment;
}

}  // namespace

Result<Proof> prove(const Request& request, Progress& progress) {
  TRY_SET(const auto scratch, os::TemporaryFolder::make(request.temporary_folder));
  const std::string script = os::join_path(scratch.path(), "tensorflow_probe.py");
  TRY(os::write_file(script, resource("tensorflow_probe.py")));

  Listener listener(request.compiles_ptx, progress);
  const os::Watcher watcher{[&](std::string_view line) { listener.hear(line); },
                            [&] { return listener.tick(); }};
  const auto steps = names_of(StepId{});
  for (std::size_t seen = 0; seen < steps.size();) {
    Strings arguments = {request.python, script, request.expect == Expect::cpu ? "cpu" : "auto"};
    arguments.insert(arguments.end(), steps.begin() + std::max<std::size_t>(seen, 1), steps.end());
    listener.process_begins();
    TRY_SET(const os::Outcome outcome,
            os::run({arguments, probe_environment(request, scratch.path()), scratch.path(),
                     std::nullopt},
                    watcher));
    listener.process_ended(outcome);
    // A device that hung once would hang for as long again in each later step.
    const bool hung = outcome.exit.kind == os::Exit::Kind::timed_out;
    if (hung || listener.seen().size() == seen || listener.seen().front().failed()) break;
    seen = listener.seen().size();
  }
  return judge(listener.seen(), request.expect);
}

}  // namespace gpuready::prove
