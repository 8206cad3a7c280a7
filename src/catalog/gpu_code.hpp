#pragma once

#include <optional>
#include <vector>

#include "model/snapshot.hpp"

namespace gpuready::catalog {

/// The kernels of one source file, which the driver loads together. The modules of a build differ,
/// and a program fails at the first that its GPU cannot load.
struct GpuModule {
  /// Machine code runs on GPUs of the same major capability and the same or a later minor one.
  std::vector<ComputeCapability> code;
  /// The driver compiles PTX for the same or any later GPU.
  std::vector<ComputeCapability> ptx;
  /// PTX with instructions of a single architecture ("sm_90a"), which compiles for no other.
  std::vector<ComputeCapability> exact_ptx;
  /// To compile the PTX, the driver must run this CUDA in full.
  Version ptx_cuda;

  bool has_code_for(const ComputeCapability& gpu) const;
  bool has_ptx_for(const ComputeCapability& gpu) const;
};

/// The GPU code of one build, with a module of each kind that it has.
struct GpuCode {
  std::vector<GpuModule> modules;

  /// Whether every module has machine code for the GPU, or PTX that a new enough driver compiles.
  bool runs_on(const ComputeCapability& gpu) const;
  /// Whether no module has machine code for the GPU, which makes the first start very slow.
  bool is_all_compiled_on(const ComputeCapability& gpu) const;
  /// The CUDA that the driver must run to compile the modules without machine code for the GPU. No
  /// value if there are none.
  std::optional<Version> cuda_to_compile_on(const ComputeCapability& gpu) const;
  /// The capabilities that any module has machine code for, oldest first.
  std::vector<ComputeCapability> capabilities() const;
};

}  // namespace gpuready::catalog
