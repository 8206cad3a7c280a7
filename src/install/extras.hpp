#pragma once

#include <string>

#include "model/plan.hpp"

/// The packages that the user adds to a plan. Each is a line of a requirements file, with every
/// path in it made absolute.
namespace gpuready::install {

/// One word given to --with, which may list several packages with commas between them.
Result<Strings> read_extra(const std::string& typed);
/// Follows -r, and keeps the options that say where packages come from.
Result<Strings> read_requirements(const std::string& file);

/// The package that a line names. Empty for an option, a path or a URL.
std::string name_in(std::string_view line);
/// These install the same files, so an environment can hold only one of them.
bool is_tensorflow(std::string_view package);

/// The release or series of TensorFlow that a line asks for with "==".
std::optional<Version> tensorflow_among(const Strings& extras);
/// Without the lines that ask for TensorFlow, which the plan brings. Fails, with no installer's
/// help, on a line that rules out a version that the plan pins.
Result<Strings> fit_to_plan(const Strings& extras, const Plan& plan);

/// Constraints under which no package that requires TensorFlow can bring another release of it.
Strings limits_of(const Plan& plan);

/// Whether a line is for another package than the plan's with the same files. Resolvers choose one
/// for an extra that requires "tensorflow", and it would be unpacked over tensorflow-gpu.
bool is_twin(std::string_view line, const Plan& plan);

/// NVIDIA's wheels for another CUDA that own the same files as the plan's cuDNN or NCCL.
Strings nvidia_twins(const Plan& plan);
/// Fails if one of those is among the packages that a resolver has chosen.
Result<> check_nvidia_twins(const Strings& chosen, const Plan& plan);

/// The lines as a file that pip and uv read the same in every locale.
std::string requirements_text(const Strings& lines);

/// Whether an error's output is a resolver's refusal, which says all there is to say.
bool is_refusal(std::string_view output);
/// Names the extras and the pins that a resolver's refusal mentions. No value for other failures.
std::optional<Error> conflict_in(std::string_view transcript, const Strings& extras,
                                 const Plan& plan);

std::string file_url(const std::string& absolute_path);

}  // namespace gpuready::install
