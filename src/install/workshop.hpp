#pragma once

#include <string>

#include "install/target.hpp"
#include "model/progress.hpp"
#include "os/process.hpp"

namespace gpuready::install {

inline bool is_interruption(const Error& error) { return error.kind == Error::Kind::interrupted; }

/// Shows `task` while `work` runs, and then how it ended.
template <class Work>
Result<> as_task(Progress& progress, const Message& task, Work work) {
  progress.begin(task);
  Result<> done = os::check_interrupt().and_then(work);
  progress.end(done.has_value());
  return done;
}

/// Runs installers for one environment: their settings, their temporary folder, their log.
class Workshop {
 public:
  static Result<Workshop> open(const Home& home, const Target& target,
                               const os::Environment& user_environment, Progress& progress);

  const Home& home() const { return home_; }
  const std::string& prefix() const { return prefix_; }
  const std::string& cache() const { return cache_; }
  const std::string& conda_cache() const { return conda_cache_; }
  const std::string& scratch() const { return scratch_.path(); }
  const os::Environment& environment() const { return environment_; }
  os::Environment& environment() { return environment_; }
  Progress& progress() const { return *progress_; }
  /// Shows what a child prints, and how much of the expected disk has been taken.
  os::Watcher watcher() const;

  /// For a quick question to a program: nothing is shown or logged.
  Result<os::Outcome> ask(const Strings& arguments) const;
  /// Fails, with the program's last lines, unless it exits with 0.
  Result<> run(const Message& program, const Strings& arguments);
  /// How the last `run` ended, and what it printed.
  const os::Outcome& last() const { return last_; }

 private:
  Workshop(Home home, const Target& target, os::TemporaryFolder scratch, Progress& progress);

  Home home_;
  std::string prefix_;
  std::string cache_;
  std::string conda_cache_;
  os::TemporaryFolder scratch_;
  Progress* progress_;
  os::Environment environment_;
  std::uint64_t expected_bytes_ = 0;
  std::uint64_t free_at_start_ = 0;
  std::string log_;
  os::Outcome last_;
};

}  // namespace gpuready::install
