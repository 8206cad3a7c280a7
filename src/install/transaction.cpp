#include "install/transaction.hpp"

#include "install/activation.hpp"
#include "install/installers.hpp"
#include "install/layout.hpp"
#include "install/libraries.hpp"
#include "install/removal.hpp"

namespace gpuready::install {
namespace {

Result<> carry_out(Action action, Workshop& workshop, Target& target,
                   const std::optional<Lock>& lock) {
  Manifest& manifest = target.manifest;
  switch (action) {
    case Action::install_python: {
      TRY_SET(const Strings users_own, remove_contents(target.prefix, manifest));
      TRY(install_python(workshop, target, lock));
      TRY(write_hook(target));
      manifest.base_packages = package_entries(target.prefix, manifest.plan);
      manifest.entries = os::names_in(target.prefix);
      std::erase_if(manifest.entries,
                    [&](const std::string& entry) { return has(users_own, entry); });
      return {};
    }
    case Action::install_packages:
      TRY(install_packages(workshop, target, lock));
      return os::write_file(cached_marker(manifest), "");
    case Action::link_libraries: {
      TRY_SET(manifest.libraries, find_libraries(target.prefix, manifest.plan));
      return link_compiler(target.prefix, manifest.plan);
    }
    case Action::write_files: break;
  }
  TRY(write_activation_scripts(target));
  TRY_SET(const Lock made, lock_environment(target.prefix, manifest));
  TRY(save_lock(os::join_path(target.prefix, layout::lock), made));
  manifest.state = State::unproven;
  return {};
}

}  // namespace

Result<> install(const Home& home, Target& target, const std::optional<Lock>& lock,
                 const os::Environment& environment, Progress& progress) {
  const std::vector<Action> actions = actions_left(target);
  if (actions.empty()) return {};
  Manifest& manifest = target.manifest;
  std::erase_if(manifest.done, [&](Action action) { return has(actions, action); });
  // Mending a finished environment must never lead to starting it afresh: the user's own packages
  // are in it.
  manifest.state = manifest.state == State::incomplete || has(actions, Action::install_python)
                       ? State::incomplete
                       : State::unproven;
  TRY(save_manifest(target.prefix, manifest));
  TRY(home.remember(manifest.name, target.prefix));
  TRY(os::make_folders(manifest.cache));
  TRY(home.remember_cache(manifest.cache));

  TRY_SET(Workshop workshop, Workshop::open(home, target, environment, progress));
  for (const Action action : actions) {
    progress.begin(describe(action, manifest.plan));
    const Result<> done =
        os::check_interrupt().and_then([&] { return carry_out(action, workshop, target, lock); });
    progress.end(done.has_value());
    TRY(done);
    manifest.done.push_back(action);
    TRY(save_manifest(target.prefix, manifest));
  }
  return {};
}

Result<> record_proof(const Home& home, Target& target, bool passed) {
  TRY(home.remember(target.manifest.name, target.prefix));
  const State state = passed ? State::proven : State::unproven;
  if (std::exchange(target.manifest.state, state) == state) return {};
  return save_manifest(target.prefix, target.manifest);
}

}  // namespace gpuready::install
