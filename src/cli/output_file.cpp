#include "cli/output_file.hpp"

#include "os/files.hpp"

namespace gpuready::cli {

Result<> write_output(const std::string& file, std::string_view text,
                      const std::function<bool(std::string_view)>& is_ours) {
  const std::string path = os::absolute_path(file);
  if (os::is_folder(path)) return bad_input(say("{} is a folder, not a file.", file));
  if (os::is_device(path)) return os::write_into(path, text);
  if (!os::is_taken(path)) return os::write_file(path, text);
  const auto old = os::read_file(path);
  if (!old || (!old->empty() && !is_ours(*old))) {
    return bad_input(say("{} exists, and is not as gpuready wrote it.", file),
                     say("Nothing was changed. Give another file with -o."));
  }
  return os::write_into(path, text);
}

}  // namespace gpuready::cli
