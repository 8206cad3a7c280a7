#pragma once

#include "model/fleet_summary.hpp"

namespace gpuready::ui {

/// The summary as one HTML page that loads nothing else.
std::string page_text(const FleetSummary& summary);
/// Every such page starts so.
inline constexpr std::string_view page_start = "<!DOCTYPE html>\n<!-- Written by gpuready -->\n";

}  // namespace gpuready::ui
