#pragma once

#include "model/proof.hpp"
#include "ui/console.hpp"

namespace gpuready::ui {

/// The verdict, each step, and the evidence for a failure.
void show_proof(const Console& console, const Proof& proof);

}  // namespace gpuready::ui
