#include "install/module_file.hpp"

#include "store/layout.hpp"

namespace gpuready::install {
namespace {

/// A prefix holds no control character, so these two are all that Lua would misread.
std::string lua_string(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::string module_file(const std::string& folder, const std::string& name) {
  return os::join_path(os::absolute_path(folder), name + ".lua");
}

std::string module_text(const std::string& prefix) {
  return "-- Written by gpuready. The environment has its own CUDA, so load no module for that.\n"
         "whatis(\"A Python for training on the GPU, made by gpuready\")\n"
         "family(\"gpuready\")\n"
         "setenv(\"GPUREADY_PREFIX\", " +
         lua_string(prefix) + ")\nprepend_path(\"PATH\", " +
         lua_string(layout::activated_path(prefix)) + ")\n";
}

bool is_module_of(const std::string& file, const std::string& prefix) {
  return os::start_of_file(file) == module_text(prefix);
}

Result<> check_module_file(const std::string& file, const std::string& prefix) {
  if (is_module_of(file, prefix)) return {};
  if (os::is_taken(file)) {
    return bad_input(say("{} exists, and is not as gpuready wrote it.", file),
                     say("Nothing was changed. Give another folder with --module."));
  }
  const std::string existing = os::nearest_existing(file);
  if (os::is_folder(existing) && os::is_writable(existing)) return {};
  return bad_input(say("You may not write to {}.", existing),
                   say("Nothing was changed. Give another folder with --module."));
}

}  // namespace gpuready::install
