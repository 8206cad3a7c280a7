#include "ui/fleet_metrics.hpp"

#include <set>

#include "ui/safe_text.hpp"

namespace gpuready::ui {
namespace {

using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

/// Writes gauges. Prometheus refuses a whole file that has one series twice, so a repeat is
/// dropped.
class Gauges {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = std::string("gpuready_").append(name);
    text_.append("# HELP ").append(name_).append(" ").append(help);
    text_.append("\n# TYPE ").append(name_).append(" gauge\n");
    written_.clear();
  }

  void add(const Labels& labels, double value) {
    std::string series = name_;
    for (const auto& [label, text] : labels) {
      series.append(series == name_ ? "{" : ",").append(label).append("=\"");
      series.append(replace_all(replace_all(safe_line(text), "\\", "\\\\"), "\"", "\\\"")) += '"';
    }
    if (!labels.empty()) series += '}';
    if (written_.insert(series).second)
      text_.append(series).append(" ").append(decimal(value, 0)) += '\n';
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
  std::string name_;
  std::set<std::string> written_;
};

void add_gpu_gauges(const FleetSummary& summary, Gauges& gauges) {
  gauges.begin("gpu_passed", "Whether the GPU passed its checks. An unchecked one has no series.");
  for (const MachineSummary& machine : summary.machines) {
    for (const GpuSummary& gpu : machine.gpus) {
      if (gpu.status != StepStatus::skip)
        gauges.add(
            {{"host", machine.host}, {"gpu", std::to_string(gpu.number)}, {"model", gpu.name}},
            gpu.status == StepStatus::pass ? 1 : 0);
    }
  }
  gauges.begin("gpu_copy_bytes_per_second", "The measured rate of copies, of pinned memory.");
  for (const MachineSummary& machine : summary.machines) {
    for (const GpuSummary& gpu : machine.gpus) {
      for (std::size_t way = 0; way < gpu.rates.size(); ++way) {
        if (!gpu.rates.at(way)) continue;
        gauges.add({{"host", machine.host},
                    {"gpu", std::to_string(gpu.number)},
                    {"model", gpu.name},
                    {"direction", names_of(CopyDirection{}).at(way)}},
                   *gpu.rates.at(way) * 1e9);
      }
    }
  }
}

}  // namespace

std::string metrics_text(const FleetSummary& summary) {
  Gauges gauges;
  gauges.begin("last_run_timestamp_seconds", "When this summary was made.");
  gauges.add({}, static_cast<double>(std::chrono::system_clock::to_time_t(summary.time)));
  gauges.begin("machines", "How many machines have each verdict.");
  for (const std::string_view verdict : names_of(Verdict{}))
    gauges.add({{"verdict", verdict}},
               static_cast<double>(summary.hosts_with(*named<Verdict>(verdict)).size()));
  gauges.begin("machine_ready", "1 if the machine's verdict is gpu, and 0 for any other.");
  for (const MachineSummary& machine : summary.machines)
    gauges.add({{"host", machine.host}}, machine.verdict == Verdict::gpu ? 1 : 0);
  gauges.begin("machine_info", "The machine's verdict, driver and framework.");
  for (const MachineSummary& machine : summary.machines) {
    gauges.add({{"host", machine.host},
                {"verdict", name_of(machine.verdict)},
                {"driver", machine.driver ? machine.driver->str() : ""},
                {"framework", machine.framework ? name_of(*machine.framework) : ""},
                {"framework_version", machine.framework_version}},
               1);
  }
  gauges.begin("finding", "A cause that was found on the machine.");
  for (const MachineSummary& machine : summary.machines) {
    for (const Finding& finding : machine.findings)
      gauges.add(
          {{"host", machine.host}, {"id", finding.id}, {"severity", name_of(finding.severity)}}, 1);
  }
  gauges.begin("difference", "A way in which the machine is unlike its peers.");
  for (const Difference& one : summary.differences) {
    for (const std::string& host : one.hosts)
      gauges.add({{"host", host}, {"kind", name_of(one.kind)}}, 1);
  }
  add_gpu_gauges(summary, gauges);
  return gauges.take();
}

}  // namespace gpuready::ui
