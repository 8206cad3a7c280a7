#include "cli/packages_view.hpp"
#include "cli/parameters.hpp"
#include "cli/plan_parameters.hpp"

namespace gpuready::cli {
namespace {

Result<ExitCode> run_add(Context& context, const Options& options) {
  const jobs::PackagesRequest request{options["--env"],
                                      options.words("packages"),
                                      options.words("--requirement"),
                                      options["--mirror"],
                                      {read_gpus(options), options["--driver"], {}}};
  if (request.packages.empty() && request.requirement_files.empty())
    return bad_input(say("Say which packages to add."), say("For example: gpuready add pandas"));
  TRY_SET(const jobs::PackagesOutcome outcome, jobs::add_packages(request, *context.job));
  show_packages(context, outcome);
  return ExitCode::done;
}

}  // namespace

Command add_command() {
  return {{"add",
           say("Add packages, in versions that fit the environment"),
           {{"packages", "PACKAGE...", say("Such as pandas or \"pillow<10\"")},
            environment_parameter(),
            {"-r,--requirement", "FILE", say("Add the packages of a requirements.txt"), {}, true},
            {"--for",
             "GPU",
             say("Choose the build of PyTorch, JAX or TensorFlow for this GPU"),
             {},
             true},
            {"--driver", "VERSION", say("Choose it for this NVIDIA driver")},
            mirror_parameter(),
            yes_parameter()}},
          run_add};
}

}  // namespace gpuready::cli
