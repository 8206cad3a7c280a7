#include "os/groups.hpp"

namespace gpuready::os {

Result<GroupId> find_group(const std::string& /*name*/) {
  return bad_input(say("{} is for Linux.", "--group"),
                   say("On Windows, everyone who may read the folder of --prefix can use the "
                       "environment."));
}

std::optional<GroupId> group_sharing(const std::string& /*folder*/) { return std::nullopt; }
Result<> share_folder(const std::string& /*folder*/, GroupId /*group*/) { return {}; }
bool may_enter(GroupId /*group*/, const std::string& /*folder*/) { return true; }
void limit_writing(const std::string& /*path*/, const std::string& /*folder*/) {}
Result<> let_read(GroupId /*group*/, const std::string& /*path*/) { return {}; }

}  // namespace gpuready::os
