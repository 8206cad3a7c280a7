#pragma once

#include "os/machine.hpp"

namespace gpuready::os::internal {

/// The facts that Linux keeps in /etc, /proc and /sys, read from the tree at `root`.
MachineFacts read_linux_files(const std::string& root);

}  // namespace gpuready::os::internal
