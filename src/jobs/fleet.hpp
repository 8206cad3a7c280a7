#pragma once

#include "fleet/ansible.hpp"
#include "fleet/slurm.hpp"
#include "jobs/node_report.hpp"

namespace gpuready::jobs {

/// What is asked of each machine.
struct FleetRequest {
  NamedReportRequest report;
  bool requires_gpu = false;
  /// For one machine, in place of the usual limit.
  std::optional<std::chrono::seconds> time_limit = {};
};

/// See `inspect::report_in`. It also takes a file of the Ansible role's, and always has a host.
Result<Report> load_report(const std::string& file);

/// Sums up saved reports; see `inspect::find_reports`. One that cannot be read is a machine whose
/// verdict is unknown.
Result<FleetSummary> sum_up_saved(const Strings& places, bool requires_gpu);

/// Checks every node, with the Python that this machine would choose.
Result<FleetSummary> check_through_slurm(const FleetRequest& request, fleet::SlurmWishes wishes,
                                         const Context& context);
fleet::NodeWork work_on_node(const FleetRequest& request);

/// What `setup` is given on each host. The files are on this machine, or empty.
struct HostSetup {
  Strings arguments;
  std::string bundle = {};
  std::string lock = {};
};
/// Checks every host, after `setup` there if one is given.
Result<FleetSummary> work_through_ansible(const FleetRequest& request,
                                          const std::optional<HostSetup>& setup,
                                          const fleet::AnsibleWishes& wishes,
                                          const Context& context);

}  // namespace gpuready::jobs
