#include "install/workshop.hpp"

#include "base/secrets.hpp"
#include "install/conda_cache.hpp"
#include "install/installer_settings.hpp"
#include "install/layout.hpp"

namespace gpuready::install {
namespace {

std::uint64_t free_bytes(const std::string& path) {
  return os::volume_of(path).value_or(os::Volume()).free_bytes;
}

}  // namespace

Workshop::Workshop(Home home, const Target& target, os::TemporaryFolder scratch, Progress& progress)
    : home_(std::move(home)),
      prefix_(target.prefix),
      cache_(target.manifest.cache),
      scratch_(std::move(scratch)),
      progress_(&progress),
      expected_bytes_(target.exists || os::exists(cached_marker(target.manifest))
                          ? 0
                          : target.manifest.plan.disk_bytes),
      free_at_start_(free_bytes(prefix_)) {}

Result<Workshop> Workshop::open(const Home& home, const Target& target,
                                const os::Environment& user_environment, Progress& progress) {
  // Only the run that holds the prefix's lock uses this folder, so what is in it is left over.
  const std::string temporary = os::join_path(target.prefix, layout::temporary);
  TRY(os::remove_tree(temporary));
  TRY_SET(os::TemporaryFolder scratch, os::TemporaryFolder::make(temporary));
  Workshop workshop(home, target, std::move(scratch), progress);
  workshop.environment_ = installer_environment(user_environment, target, workshop.scratch());
  TRY_SET(workshop.conda_cache_, install::conda_cache(home, target, user_environment));
  // micromamba reads this as a YAML list, in which a "#" or a comma would end the path.
  workshop.environment_.set("CONDA_PKGS_DIRS",
                            '\'' + replace_all(workshop.conda_cache_, "'", "''") + '\'');
  return workshop;
}

os::Watcher Workshop::watcher() const {
  const auto on_tick = [this] {
    std::optional<double> share;
    if (expected_bytes_ > 0) {
      const std::uint64_t taken = free_at_start_ - std::min(free_at_start_, free_bytes(prefix_));
      share = std::min(0.99, static_cast<double>(taken) / static_cast<double>(expected_bytes_));
    }
    progress_->tick(share);
    return true;
  };
  return {[this](std::string_view line) { progress_->line(line); }, on_tick};
}

Result<os::Outcome> Workshop::ask(const Strings& arguments) const {
  return os::run({arguments, environment_, scratch(), std::chrono::seconds(60)});
}

Result<> Workshop::run(const Message& program, const Strings& arguments) {
  // Run from our own folder: uv would read a pyproject.toml or uv.toml in the user's.
  TRY_SET(last_, os::run({arguments, environment_, scratch(), std::nullopt}, watcher()));
  const os::Outcome& outcome = last_;
  const std::string log_file = os::join_path(prefix_, layout::log);
  log_ += hide_secrets("> " + join(arguments, " ") + '\n' + outcome.transcript + '\n');
  const Result<> logged = os::write_file(log_file, log_);
  if (outcome.exit.succeeded()) return {};

  if (outcome.exit.by_policy()) return os::blocked_by_policy(arguments.front());
  const Message message = say("{} {}.", program, outcome.exit.describe());
  const std::string output = last_lines(outcome.transcript, 12);
  if (free_bytes(prefix_) < mebibyte || contains(outcome.transcript, "No space left") ||
      contains(outcome.transcript, "os error 112")) {
    return fail(message,
                say("The disk is full. Free some space, then run the same command to resume."),
                output);
  }
  if (!logged)
    return fail(message, say("{} Run the same command to resume.", logged.error().message), output);
  return fail(message,
              say("Run the same command to resume; finished downloads are kept. All that it "
                  "printed is in {}",
                  log_file),
              output);
}

}  // namespace gpuready::install
