#pragma once

#include <string>

#include "model/plan.hpp"
#include "ui/console.hpp"

namespace gpuready::ui {

/// "TensorFlow 2.10.1 on the GPU"
Message summary_of(const Plan& plan);

/// The verdict, the machine, the plan and its reasons. `prefix` is empty if it is not known.
void show_planning(const Console& console, const Snapshot& machine, const Planning& planning,
                   const std::string& prefix, bool verbose);

/// `command` is what each alternative's arguments are added to.
void show_alternatives(const Console& console, const Message& title,
                       const std::vector<Alternative>& alternatives, const Strings& command);

}  // namespace gpuready::ui
