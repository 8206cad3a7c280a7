#pragma once

#include <functional>

#include "fleet/answers.hpp"
#include "os/environment.hpp"

namespace gpuready::fleet {

/// What the role is to do. Each field is one of the variables in role/defaults.yml.
struct RoleWork {
  std::string action;
  /// For `report`, and for `setup`.
  Strings report_arguments = {};
  Strings setup_arguments = {};
  /// Files on this machine, or empty.
  std::string bundle = {};
  std::string lock = {};
  std::chrono::seconds time_limit = {};
};

struct AnsibleWishes {
  std::string inventory;
  /// A pattern for Ansible's --limit; empty for all hosts.
  std::string limit = {};
  /// Ansible's check mode, in which no host is changed.
  bool only_checks = false;
};

/// Writes the role into `folder`/gpuready, and gives that folder. It replaces no other file.
Result<std::string> write_role(const std::string& folder);

/// There is at least one.
Result<Strings> hosts_in(const AnsibleWishes& wishes, const os::Environment& environment);

/// Runs the role with ansible-playbook, and gives one answer for each host as it comes.
Result<> run_role(const AnsibleWishes& wishes, const Strings& hosts, const RoleWork& work,
                  const os::Environment& environment, Progress& progress,
                  const std::function<void(const Answer&)>& on_answer);

/// From a file that the role has written. No value if it is no such file.
std::optional<Answer> answer_of_role(const Value& json);

}  // namespace gpuready::fleet
