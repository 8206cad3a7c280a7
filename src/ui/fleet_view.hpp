#pragma once

#include "model/fleet_summary.hpp"
#include "ui/console.hpp"

namespace gpuready::ui {

/// "37 of 40 machines can train on a GPU."
Message headline_of(const FleetSummary& summary);
/// What the first of its machines says, with its name if there are several.
Message example_of(const CauseGroup& group);
/// A few words for a machine with that verdict.
Message verdict_label(Verdict verdict);
/// Each difference with its hosts. Unless `verbose`, the same hosts have only a few packages named.
std::vector<std::pair<Strings, Message>> difference_rows(const FleetSummary& summary, bool verbose);

/// The verdicts, each cause with its fix, and the differences. `verbose` names every machine.
void show_summary(const Console& console, const FleetSummary& summary, bool verbose);
/// The same without the headline.
void show_machines(const Console& console, const FleetSummary& summary, bool verbose);

}  // namespace gpuready::ui
