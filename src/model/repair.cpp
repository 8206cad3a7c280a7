#include "model/repair.hpp"

#include "base/lists.hpp"
#include "model/library.hpp"

namespace gpuready {

std::vector<Message> describe(const Repair& repair, Framework framework) {
  std::vector<Message> lines;
  for (const auto& [from, to] : repair.renames)
    lines.push_back(say("Rename {} to {}", from, last_part(to)));
  for (const Repair::Swap& swap : repair.swaps) {
    Strings old;
    for (const Package& package : swap.remove) old.push_back(package.name + ' ' + package.version);
    lines.push_back(old.empty() ? say("Install {} in {}", swap.install, swap.site)
                                : say("Replace {} with {} in {}", listed_with_and(old),
                                      swap.install, swap.site));
  }
  Strings packages = repair.wheels;
  append(packages, repair.conda);
  if (!packages.empty())
    lines.push_back(say("Download {} into a folder that only this environment's {} uses",
                        listed(packages), title_of(framework)));
  Strings folders;
  for (const std::string& path : repair.preload) {
    if (has(folders, folder_part(path))) continue;
    folders.push_back(folder_part(path));
    Strings names;
    for (const std::string& other : repair.preload) {
      if (folder_part(other) == folders.back()) names.push_back(last_part(other));
    }
    constexpr std::size_t most_names = 3;
    lines.push_back(
        say("Have {} load {} from {}", title_of(framework),
            names.size() > most_names ? say("{} libraries", names.size()) : listed(names),
            folders.back()));
  }
  if (!repair.xla_source.empty()) lines.push_back(say("Point XLA at {}", repair.xla_source));
  if (repair.ignore_user_site)
    lines.push_back(say("Have this Python ignore the packages in your user folder"));
  if (repair.memory_growth)
    lines.push_back(say("Have TensorFlow take GPU memory only as it needs it"));
  if (repair.needs_hook())
    lines.push_back(
        say("Keep that in a start-up hook in the environment; nothing outside it changes"));
  return lines;
}

}  // namespace gpuready
