#include "inspect/visible_gpus.hpp"

#include "cuda/visibility.hpp"
#include "inspect/driver_query.hpp"

namespace gpuready::inspect {
namespace {

/// An entry may be only the start of a UUID. NVML's list has no MIG instances.
bool names_a_gpu(const std::string& entry, const Strings& uuids) {
  if (const auto number = parse_number(entry)) return *number < uuids.size();
  const auto is_named = [&](const std::string& uuid) { return uuid.starts_with(entry); };
  return entry.starts_with("MIG-") || std::ranges::any_of(uuids, is_named);
}

}  // namespace

Result<VisibleGpus> VisibleGpus::find(const os::Environment& environment) {
  VisibleGpus gpus;
  gpus.environment_ = environment;
  TRY_SET(gpus.nvml_uuids_, uuids_from_nvml(environment));
  const Strings& known = gpus.nvml_uuids_;

  if (const auto entries = cuda::visible_entries(environment)) {
    // They are passed on as they are. A number among them counts in the user's CUDA_DEVICE_ORDER.
    auto end = std::ranges::find_if(
        *entries, [&](const std::string& entry) { return !names_a_gpu(entry, known); });
    if (known.empty()) {
      TRY_SET(const Strings listed, uuids_from_cuda(environment));
      end =
          entries->begin() + static_cast<std::ptrdiff_t>(std::min(listed.size(), entries->size()));
    }
    gpus.entries_.assign(entries->begin(), end);
    return gpus;
  }

  // By itself CUDA counts from the fastest GPU.
  gpus.environment_.set("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  gpus.entries_ = known;
  if (known.empty()) {
    TRY_SET(gpus.entries_, uuids_from_cuda(gpus.environment_));
  }
  for (std::size_t i = 0; i < gpus.entries_.size(); ++i) {
    if (gpus.entries_[i].empty()) gpus.entries_[i] = std::to_string(i);
  }
  return gpus;
}

Result<os::Environment> VisibleGpus::only(const std::vector<int>& numbers) const {
  Strings chosen;
  for (const int number : numbers) {
    if (static_cast<std::size_t>(number) < entries_.size()) {
      chosen.push_back(entries_[static_cast<std::size_t>(number)]);
    } else if (const auto list = environment_.get(cuda::visible_devices)) {
      return bad_input(
          say("There is no GPU {}: CUDA_VISIBLE_DEVICES is \"{}\", which makes {} visible.", number,
              *list, entries_.size()),
          say("--device counts from 0, among the visible GPUs."));
    } else if (empty()) {
      return bad_input(say("There is no GPU {}: no NVIDIA driver shows one.", number),
                       say("To find out why, run: gpuready doctor"));
    } else {
      return bad_input(say("There is no GPU {}: the last is GPU {}.", number, entries_.size() - 1),
                       say("See them with: gpuready watch --once"));
    }
  }
  os::Environment environment = environment_;
  cuda::show_only(chosen, environment);
  return environment;
}

Result<std::vector<int>> VisibleGpus::numbers_in_nvml(const std::vector<int>& numbers) const {
  TRY_SET(const os::Environment environment, only(numbers));
  TRY_SET(const Strings uuids, uuids_from_cuda(environment));
  std::vector<int> found;
  for (const std::string& uuid : uuids) {
    const auto same = std::ranges::find(nvml_uuids_, uuid);
    if (!uuid.empty() && same != nvml_uuids_.end())
      found.push_back(static_cast<int>(same - nvml_uuids_.begin()));
  }
  if (found.size() == numbers.size()) return found;
  return fail(say("The driver does not say which GPUs CUDA_VISIBLE_DEVICES names."),
              say("Leave out --device to see them all."));
}

}  // namespace gpuready::inspect
