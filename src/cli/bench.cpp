#include "prove/bench.hpp"

#include "base/encoding.hpp"
#include "cli/proof_request.hpp"
#include "inspect/driver_query.hpp"
#include "prove/devices.hpp"
#include "ui/bench_view.hpp"
#include "ui/live_progress.hpp"

namespace gpuready::cli {
namespace {

/// Smallest first.
Result<std::vector<std::uint64_t>> batch_sizes(const Options& options) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 24U;
  const std::string given = fold_width(options["--batch-sizes"].value_or("128"));
  std::vector<std::uint64_t> sizes;
  for (const std::string_view piece : split(given, ',')) {
    TRY_SET(const std::uint64_t size, positive_number("--batch-sizes", piece, largest));
    if (!has(sizes, size)) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return sizes;
}

/// The capabilities of the GPUs that the framework will be shown.
Result<std::vector<Version>> gpus_on_offer(const prove::Request& request) {
  TRY_SET(const inspect::DriverAnswers answers, inspect::ask_driver(request.environment));
  std::vector<Version> capabilities;
  if (!answers.cuda || answers.hidden_by) return capabilities;
  for (const cuda::Device& device : answers.cuda->devices)
    capabilities.push_back(device.capability.value_or(Version()));
  return capabilities;
}

Result<ExitCode> run_bench(Context& context, const Options& options) {
  TRY_SET(const std::vector<std::uint64_t> sizes, batch_sizes(options));
  TRY_SET(prove::Request request, proof_request(context, options, true));

  // An environment that was planned for a GPU can still be measured without one.
  if (request.expect == prove::Expect::gpu && !options.has("--device") &&
      !options.has("--require-gpu"))
    request.expect = prove::Expect::either;
  TRY_SET(const std::vector<Version> gpus, gpus_on_offer(request));

  ui::LiveProgress progress(context.talk, options.has("--verbose"));
  TRY_SET(Benchmark benchmark, prove::bench(request, sizes, gpus, progress));
  complete_findings(benchmark.findings, benchmark.transcript);
  context.json.add("python", request.python);
  add_to_json(benchmark, context.json);
  if (!context.as_json) {
    context.talk.blank();
    ui::show_benchmark(context.out, benchmark);
  }
  return has_error(benchmark.findings) ? ExitCode::problem : ExitCode::done;
}

}  // namespace

Command bench_command() {
  auto parameters = proof_parameters();
  parameters.push_back({"--batch-sizes", "N,N", say("Such as 32,256,2048; by default 128")});
  return {{"bench", say("Time two small networks on the CPU and on the GPU"), parameters},
          run_bench};
}

}  // namespace gpuready::cli
