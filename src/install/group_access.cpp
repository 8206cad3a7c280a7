#include "install/group_access.hpp"

#include "base/secrets.hpp"
#include "os/groups.hpp"
#include "store/layout.hpp"
#include "store/ownership.hpp"

namespace gpuready::install {
namespace {

Result<> open_tree(os::GroupId group, const std::string& folder,
                   const std::set<std::string>& left_alone) {
  for (const os::Entry& entry : os::list_folder(folder)) {
    const std::string path = os::join_path(folder, entry.name);
    if (left_alone.contains(path) ||
        (entry.name == "direct_url.json" && holds_secret(os::start_of_file(path))))
      continue;
    TRY(os::let_read(group, path));
    if (entry.is_folder) TRY(open_tree(group, path, left_alone));
  }
  return {};
}

}  // namespace

Result<> open_to_group(const store::Home& home, const std::string& prefix,
                       const os::Environment& environment) {
  const auto group = os::group_sharing(prefix);
  if (!group) return {};
  Strings others = store::owned_in_environment(home, prefix, false, environment).others_in(prefix);
  std::erase(others, layout::own_folder);
  append(others, {layout::log, layout::given_lock, layout::temporary, layout::own_cache,
                  layout::own_uv_cache, layout::changes, "conda-meta/history"});
  std::set<std::string> left_alone;
  for (const std::string& path : others) left_alone.insert(os::join_path(prefix, path));
  return open_tree(*group, prefix, left_alone);
}

}  // namespace gpuready::install
