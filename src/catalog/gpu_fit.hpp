#pragma once

#include "catalog/catalog.hpp"

/// The rule that `plan`, `doctor` and `explain` share. A GPU can run a build when every module has
/// machine code for it or PTX that the driver compiles (gpu_code.hpp), the CUDA libraries and cuDNN
/// support its architecture (`CapabilityRange`), the driver runs those libraries, and the driver
/// has what the build asks of it at run time.
namespace gpuready::catalog {

struct DriverNeed {
  Version version;
  /// The CUDA that a driver of that version reports.
  Version cuda;

  /// The stricter is the greater.
  bool operator<(const DriverNeed& other) const {
    return version != other.version ? version < other.version : cuda < other.cuda;
  }
};

/// The oldest driver that runs `code` over the libraries of CUDA `cuda` on this GPU.
DriverNeed driver_need(const Catalog& catalog, const GpuCode& code, const Version& cuda,
                       const ComputeCapability& gpu, Os os);

DriverNeed stricter(const DriverNeed& a, const DriverNeed& b);
bool meets(const Driver& driver, const DriverNeed& need);

/// Whether this TensorFlow lists no GPU, because the driver's management library does not start.
bool lacks_nvml(const Catalog& catalog, const Version& tensorflow, const Driver& driver);
/// Whether it lists the GPU and fails on it, because the GPU has no virtual memory management.
bool lacks_vmm(const Catalog& catalog, const Version& tensorflow, const Gpu& gpu);
/// Whether its first convolution on the GPU often fails, unless it takes memory only as needed.
bool needs_memory_growth(const Catalog& catalog, const Version& tensorflow, const Gpu& gpu);
/// Whether this ptxas is known to make wrong code for the GPU.
bool miscompiles(const Catalog& catalog, const Version& ptxas, const Gpu& gpu);

/// Whether the driver's branch came after the last one for this GPU.
bool has_dropped(const Catalog& catalog, const Driver& driver, const Gpu& gpu);

/// "NVIDIA driver 452.39 or newer, from …"
Message driver_advice(const Catalog& catalog, const DriverNeed& need, const Gpu& gpu);

}  // namespace gpuready::catalog
