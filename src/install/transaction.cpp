#include "install/transaction.hpp"

#include "base/secrets.hpp"
#include "install/activation.hpp"
#include "install/bridge_install.hpp"
#include "install/group_access.hpp"
#include "install/libraries.hpp"
#include "install/package_install.hpp"
#include "install/pip_constraints.hpp"
#include "install/prefetch.hpp"
#include "install/python_install.hpp"
#include "install/removal.hpp"
#include "os/rights.hpp"
#include "store/installed.hpp"
#include "store/layout.hpp"
#include "store/lock_file.hpp"

namespace gpuready::install {
namespace {

/// A killed run may have left it half removed, and uv would trust it and fail.
Result<> drop_own_uv_cache(const Target& target) {
  return os::remove_tree(os::join_path(target.prefix, layout::own_uv_cache));
}

Result<> start_afresh(const installers::Session& session, Target& target) {
  TRY_SET(const Strings kept,
          remove_contents(session.home(), target.prefix, target.manifest, session.environment()));
  if (!kept.empty())
    session.progress().note(say("These were not made by an installer, and stay in {}: {}",
                                target.prefix, join(kept, ", ")));
  // Only now, as its lists tell which of the files were uv's.
  TRY(drop_own_uv_cache(target));
  target.manifest.extras.clear();
  return store::save_manifest(target.prefix, target.manifest);
}

/// The lock that this run was given, or else the one that the environment was begun with.
Result<std::optional<Lock>> lock_to_follow(const Target& target) {
  const std::string file = os::join_path(target.prefix, layout::given_lock);
  if (target.lock) {
    TRY(store::save_lock(file, *target.lock));
    return target.lock;
  }
  const auto kept = store::load_lock(file);
  if (!kept || digest_of(*kept) != target.manifest.source_digest) return std::nullopt;
  return *kept;
}

/// Installers record where a package came from, with any token in that address.
void protect_addresses(const Target& target) {
  for (const store::InstalledPackage& package :
       store::installed_packages(target.prefix, target.manifest.plan)) {
    const std::string file = os::join_path(package.metadata, "direct_url.json");
    if (holds_secret(os::start_of_file(file))) os::make_private(file);
  }
}

Result<> carry_out(Action action, installers::Session& session, Target& target,
                   const std::optional<Lock>& lock, Prefetch& prefetch) {
  store::Manifest& manifest = target.manifest;
  switch (action) {
    case Action::install_python:
      TRY(start_afresh(session, target));
      prefetch.start(session, target, lock);
      TRY(install_python(session, target, lock));
      TRY(protect_from_group(session.home(), target.prefix, session.environment()));
      TRY(write_hook(target));
      manifest.base_packages = store::package_entries(target.prefix, manifest.plan);
      return {};
    case Action::install_packages: {
      TRY_SET(const Strings large_wheels, prefetch.finish(session));
      TRY(install_packages(session, target, lock, large_wheels));
      store::note_lines(target.extras, manifest.extras);
      store::note_lines(target.added, manifest.added);
      return {};
    }
    case Action::install_bridge: return install_bridge(session, target);
    case Action::link_libraries: {
      TRY_SET(manifest.libraries, find_libraries(target.prefix, manifest.plan, manifest.toolkit));
      TRY(link_tensorrt(target.prefix, manifest.plan));
      return link_compiler(target.prefix, manifest.plan, manifest.toolkit);
    }
    case Action::write_files: break;
  }
  TRY(write_hook(target));
  TRY(write_activation_scripts(target));
  TRY(write_pip_constraints(target.prefix, manifest.plan));
  protect_addresses(target);
  TRY_SET(const Lock made, store::lock_environment(target.prefix, manifest));
  TRY(store::save_lock(os::join_path(target.prefix, layout::lock), made));
  manifest.state = store::State::unproven;
  return {};
}

Result<> take_actions(const store::Home& home, Target& target, const Mirror& mirror,
                      const os::Environment& environment, Progress& progress) {
  for (const std::string& folder : {std::string(), std::string(layout::own_folder),
                                    layout::scripts(), layout::site_packages(target.manifest.plan)})
    os::remove_drafts(os::join_path(target.prefix, folder));
  const std::vector<Action> actions = actions_left(target);
  store::Manifest& manifest = target.manifest;
  // As it is on the disk, where the user's pins have not yet replaced the advised ones.
  const store::Manifest before =
      store::load_manifest(target.prefix).value_or(std::nullopt).value_or(manifest);
  const Strings packages_before = store::package_entries(target.prefix, manifest.plan);
  std::erase_if(manifest.done, [&](Action action) { return has(actions, action); });
  // A finished environment that is being mended never becomes incomplete, which could lead to
  // starting it afresh: the user's own packages are in it.
  if (manifest.state == store::State::proven) manifest.state = store::State::unproven;
  TRY(store::save_manifest(target.prefix, manifest));
  if (!target.is_replacement) TRY(home.remember(manifest.name, target.prefix));
  TRY(store::make_cache(home, manifest.cache));

  TRY_SET(const std::optional<Lock> lock, lock_to_follow(target));
  TRY_SET(installers::Session session,
          installers::Session::open(home, destination_of(target, mirror), environment, progress));
  if (!has(actions, Action::install_python)) TRY(drop_own_uv_cache(target));
  Prefetch prefetch;
  for (const Action action : actions) {
    TRY(os::check_interrupt());
    Message task = describe(action, manifest.plan);
    const bool adds = action == Action::install_packages && !target.extras.lines().empty();
    if (adds)
      task = before.state == store::State::incomplete ? say("{}, with your packages", task)
                                                      : say("Add your packages");
    const Result<> done =
        as_task(progress, task, [&] { return carry_out(action, session, target, lock, prefetch); });
    // Packages that were refused leave a finished environment as it was.
    if (!done && adds && before.state != store::State::incomplete &&
        store::package_entries(target.prefix, manifest.plan) == packages_before) {
      manifest = before;
      TRY(store::save_manifest(target.prefix, manifest));
    }
    TRY(done);
    manifest.done.push_back(action);
    TRY(store::save_manifest(target.prefix, manifest));
  }
  return {};
}

}  // namespace

Result<> install(const store::Home& home, Target& target, const Mirror& mirror,
                 const os::Environment& environment, Progress& progress) {
  if (actions_left(target).empty()) return {};
  const auto work = [&] { return take_actions(home, target, mirror, environment, progress); };
  if (!target.bundle) return work();

  const bool is_new = !os::exists(target.prefix);
  const std::string folder = os::join_path(target.prefix, layout::bundle);
  Result<> done = as_task(progress, say("Check and unpack the bundle"), [&] {
                    return unpack_bundle(*target.bundle, folder, target.manifest.cache, progress);
                  }).and_then(work);
  (void)os::remove_tree(folder);
  if (os::remove_empty_folder(os::parent_path(folder)) && is_new)
    os::remove_empty_folder(target.prefix);
  return done;
}

Result<> record_proof(const store::Home& home, Target& target, bool passed) {
  TRY(home.remember(target.manifest.name, target.prefix));
  target.manifest.state = passed ? store::State::proven : store::State::unproven;
  TRY_SET(const auto saved, store::load_manifest(target.prefix));
  if (saved && saved->state == target.manifest.state && saved->name == target.manifest.name)
    return {};
  return store::save_manifest(target.prefix, target.manifest);
}

}  // namespace gpuready::install
