#include "cuda/visibility.hpp"

namespace gpuready::cuda {

std::optional<Strings> visible_entries(const os::Environment& environment) {
  const std::optional<std::string> list = environment.get(visible_devices);
  if (!list) return std::nullopt;
  Strings entries;
  for (const std::string_view piece : split(*list, ',')) {
    const std::string_view entry = trim(piece);
    if (!parse_number(entry) && !entry.starts_with("GPU-") && !entry.starts_with("MIG-")) break;
    entries.emplace_back(entry);
  }
  return entries;
}

void show_only(const Strings& entries, os::Environment& environment) {
  // On Windows an empty variable is no variable.
  environment.set(visible_devices, entries.empty() ? "-1" : join(entries, ","));
  if (!entries.empty()) return;
  // Or JAX's CUDA plugin prints a traceback on finding no GPU.
  environment.set("JAX_PLATFORMS", "cpu");
  environment.set("DML_VISIBLE_DEVICES", "-1");
}

}  // namespace gpuready::cuda
