#include "install/group_access.hpp"

#include "base/secrets.hpp"
#include "os/groups.hpp"
#include "store/layout.hpp"
#include "store/ownership.hpp"

namespace gpuready::install {
namespace {

using PathWork = std::function<Result<>(const std::string&)>;

Result<> for_each_under(const std::string& folder, const std::set<std::string>& left_alone,
                        const PathWork& work) {
  for (const os::Entry& entry : os::list_folder(folder)) {
    const std::string path = os::join_path(folder, entry.name);
    if (left_alone.contains(path)) continue;
    TRY(work(path));
    if (entry.is_folder) TRY(for_each_under(path, left_alone, work));
  }
  return {};
}

/// For each file and folder that was installed, and that a user of the environment needs.
Result<> for_each_installed(const store::Home& home, const std::string& prefix,
                            const os::Environment& environment, const PathWork& work) {
  Strings others = store::owned_in_environment(home, prefix, false, environment).others_in(prefix);
  std::erase(others, layout::own_folder);
  append(others, {layout::log, layout::given_lock, layout::temporary, layout::bundle,
                  layout::own_cache, layout::own_uv_cache, layout::changes, "conda-meta/history"});
  std::set<std::string> left_alone;
  for (const std::string& path : others) left_alone.insert(os::join_path(prefix, path));
  return for_each_under(prefix, left_alone, work);
}

}  // namespace

Result<> protect_from_group(const store::Home& home, const std::string& prefix,
                            const os::Environment& environment) {
  if (os::platform().is_windows) return {};
  return for_each_installed(home, prefix, environment, [&](const std::string& path) -> Result<> {
    os::limit_writing(path, prefix);
    return {};
  });
}

Result<> open_to_group(const store::Home& home, const std::string& prefix,
                       const os::Environment& environment) {
  const auto group = os::group_sharing(prefix);
  if (!group) return {};
  return for_each_installed(home, prefix, environment, [&](const std::string& path) -> Result<> {
    if (path.ends_with("direct_url.json") && holds_secret(os::start_of_file(path))) return {};
    os::limit_writing(path, prefix);
    return os::let_read(*group, path);
  });
}

}  // namespace gpuready::install
