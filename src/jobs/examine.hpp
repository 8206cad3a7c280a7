#pragma once

#include "jobs/python_choice.hpp"
#include "model/diagnosis.hpp"
#include "model/project.hpp"
#include "model/snapshot.hpp"

namespace gpuready::jobs {

struct ExamineRequest {
  PythonRequest python;
  /// A machine without a GPU counts as a fault.
  bool requires_gpu = false;
};

struct Examination {
  Snapshot machine;
  Diagnosis diagnosis;
  /// Spent in the processes that ask the driver.
  double driver_seconds = 0;
  /// The one that was asked about, if any.
  std::optional<Project> project = {};
};

/// Reads this machine and the chosen Python, and diagnoses them.
Result<Examination> examine(const ExamineRequest& request, const os::Environment& environment);
/// The same for the machine in a saved report.
Result<Examination> examine_saved(const std::string& file, bool requires_gpu);
/// What `examine` reads, without the names of users and hosts.
Result<Snapshot> snapshot_for_sharing(const PythonRequest& python,
                                      const os::Environment& environment);

struct ExaminedPython {
  std::string path;
  /// How it was found: "PATH", "conda", "registry" and so on.
  std::string source;
  Software software;
  Diagnosis diagnosis;
};
/// Every Python on this computer, each as soon as it has been read.
Result<> examine_all(const ExamineRequest& request, const os::Environment& environment,
                     const std::function<void(const ExaminedPython&)>& on_python);

}  // namespace gpuready::jobs
