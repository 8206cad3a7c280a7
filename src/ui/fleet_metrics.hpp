#pragma once

#include "model/fleet_summary.hpp"

namespace gpuready::ui {

/// The summary in Prometheus's text format, for the node exporter's textfile collector.
std::string metrics_text(const FleetSummary& summary);
/// Every such text starts so.
inline constexpr std::string_view metrics_start = "# HELP gpuready_last_run_timestamp_seconds ";

}  // namespace gpuready::ui
