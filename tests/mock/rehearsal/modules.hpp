// NVIDIA's rule for loading GPU code, stated here apart from gpuready's own.
#pragma once

namespace rehearsal {

constexpr int no_binary_for_gpu = 209;
constexpr int unsupported_ptx_version = 222;

/// What the driver answers when it is asked to load this fat binary, cubin or PTX text on the GPU
/// with that place on the bus. Each answer is added to the file MOCK_LOADS.
int load_status(const char* image, int gpu);

/// The place on the bus of the GPU that this thread works on.
int& current_gpu();

}  // namespace rehearsal
