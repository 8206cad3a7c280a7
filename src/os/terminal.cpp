#include "os/terminal.hpp"

#include "os/files_internal.hpp"

namespace gpuready::os {
namespace {

std::string first_output_failure;

}  // namespace

const std::string& output_failure() { return first_output_failure; }

void internal::note_failed_write(Stream stream) {
  if (stream == Stream::output && first_output_failure.empty()) first_output_failure = last_error();
}

}  // namespace gpuready::os
