#include "cuda/driver.hpp"

#include "cuda/gpu.hpp"
#include "cuda/nvml_api.hpp"

namespace gpuready::cuda {
namespace {

std::optional<Device> read_cuda_device(const Binding& driver, int ordinal) {
  const auto gpu = Gpu::open(driver, ordinal);
  if (!gpu) return std::nullopt;
  Device device{gpu->name(),
                gpu->capability(),
                {},
                gpu->attribute(api::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
  if (const auto bytes = gpu->total_memory()) device.memory = *bytes;
  device.uuid = gpu->uuid();
  if (const auto vmm = gpu->attribute(api::CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED))
    device.vmm = *vmm != 0;
  return device;
}

std::optional<Device> read_nvml_device(const Binding& nvml, unsigned index) {
  api::Handle handle = nullptr;
  Text name{};
  if (nvml.call(api::nvmlDeviceGetHandleByIndex_v2, index, &handle) != 0 ||
      nvml.call(api::nvmlDeviceGetName, handle, name.data(), text_size) != 0) {
    return std::nullopt;
  }
  Device device{name.data(), {}, {}};
  if (Text uuid{}; nvml.call(api::nvmlDeviceGetUUID, handle, uuid.data(), text_size) == 0)
    device.uuid = uuid.data();
  int major = 0;
  int minor = 0;
  if (nvml.call(api::nvmlDeviceGetCudaComputeCapability, handle, &major, &minor) == 0)
    device.capability = Version{major, minor};
  if (api::nvmlMemory_t memory{}; nvml.call(api::nvmlDeviceGetMemoryInfo, handle, &memory) == 0) {
    device.memory = memory.total;
    device.free_memory = memory.free;
  }
  return device;
}

}  // namespace

std::optional<DriverReport> query_driver() {
  const auto driver = open_driver();
  if (!driver) return std::nullopt;
  DriverReport report;
  report.status = driver->call(api::cuInit, 0);
  if (int version = 0; driver->call(api::cuDriverGetVersion, &version) == 0 && version > 0)
    report.cuda = cuda_version(version);
  int count = 0;
  if (report.status == 0) report.status = driver->call(api::cuDeviceGetCount, &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (auto device = read_cuda_device(*driver, ordinal)) report.devices.push_back(*device);
  }
  if (report.status == 0 && report.devices.empty()) report.status = error_no_device;
  if (report.status != 0) report.status_name = driver->error_name(report.status);
  return report;
}

std::optional<NvmlReport> query_nvml(const os::Environment& environment) {
  const auto nvml = open_nvml(environment);
  if (!nvml || nvml->call(api::nvmlInit_v2) != 0) return std::nullopt;
  NvmlReport report;
  if (Text version{}; nvml->call(api::nvmlSystemGetDriverVersion, version.data(), text_size) == 0)
    report.driver_version = Version::parse(version.data());
  unsigned count = 0;
  nvml->call(api::nvmlDeviceGetCount_v2, &count);
  for (unsigned index = 0; index < count; ++index) {
    const auto device = read_nvml_device(*nvml, index);
    if (device) report.devices.push_back(*device);
    report.uuids.push_back(device ? device->uuid : "");
  }
  nvml->call(api::nvmlShutdown);
  return report;
}

}  // namespace gpuready::cuda
