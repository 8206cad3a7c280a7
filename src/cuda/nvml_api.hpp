#pragma once

#include <array>

#include "cuda/function.hpp"

/// nvml.h. An old driver lacks some of these.
namespace gpuready::cuda::api {

constexpr int NVML_ERROR_NO_PERMISSION = 4;
constexpr int NVML_ERROR_INSUFFICIENT_SIZE = 7;
constexpr int NVML_ERROR_DRIVER_NOT_LOADED = 9;
constexpr int NVML_ERROR_GPU_IS_LOST = 15;
constexpr int NVML_ERROR_RESET_REQUIRED = 16;
constexpr int NVML_ERROR_LIB_RM_VERSION_MISMATCH = 18;
constexpr int NVML_TEMPERATURE_GPU = 0;
constexpr int NVML_CLOCK_SM = 1;
constexpr int NVML_PSTATE_UNKNOWN = 32;

constexpr unsigned long long nvmlClocksThrottleReasonGpuIdle = 0x1;
constexpr unsigned long long nvmlClocksThrottleReasonApplicationsClocksSetting = 0x2;
constexpr unsigned long long nvmlClocksThrottleReasonSwPowerCap = 0x4;
constexpr unsigned long long nvmlClocksThrottleReasonHwSlowdown = 0x8;
constexpr unsigned long long nvmlClocksThrottleReasonSyncBoost = 0x10;
constexpr unsigned long long nvmlClocksThrottleReasonSwThermalSlowdown = 0x20;
constexpr unsigned long long nvmlClocksThrottleReasonHwThermalSlowdown = 0x40;
constexpr unsigned long long nvmlClocksThrottleReasonHwPowerBrakeSlowdown = 0x80;
constexpr unsigned long long nvmlClocksThrottleReasonDisplayClockSetting = 0x100;
/// The size of `nvmlMemory_v2_t`, with its version in the top byte.
constexpr unsigned nvmlMemory_v2 = 0x02000028;

struct nvmlMemory_t {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct nvmlMemory_v2_t {
  unsigned version;
  unsigned long long total;
  unsigned long long reserved;
  unsigned long long free;
  unsigned long long used;
};

struct nvmlUtilization_t {
  unsigned gpu;
  unsigned memory;
};

struct nvmlPciInfo_t {
  std::array<char, 16> busIdLegacy;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned pciDeviceId;
  unsigned pciSubSystemId;
  std::array<char, 32> busId;
};

struct nvmlProcessInfo_v1_t {
  unsigned pid;
  unsigned long long usedGpuMemory;
};

struct nvmlProcessInfo_v2_t {
  unsigned pid;
  unsigned long long usedGpuMemory;
  unsigned gpuInstanceId;
  unsigned computeInstanceId;
};

GPUREADY_FUNCTION(nvmlInit_v2, int());
GPUREADY_FUNCTION(nvmlShutdown, int());
GPUREADY_FUNCTION(nvmlErrorString, const char*(int));
GPUREADY_FUNCTION(nvmlSystemGetDriverVersion, int(char*, unsigned));
GPUREADY_FUNCTION(nvmlSystemGetCudaDriverVersion, int(int*));
GPUREADY_FUNCTION(nvmlSystemGetProcessName, int(unsigned, char*, unsigned));
GPUREADY_FUNCTION(nvmlDeviceGetCount_v2, int(unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetHandleByIndex_v2, int(unsigned, Handle*));
GPUREADY_FUNCTION(nvmlDeviceGetHandleByPciBusId_v2, int(const char*, Handle*));
GPUREADY_FUNCTION(nvmlDeviceGetHandleByUUID, int(const char*, Handle*));
GPUREADY_FUNCTION(nvmlDeviceGetIndex, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetName, int(Handle, char*, unsigned));
GPUREADY_FUNCTION(nvmlDeviceGetUUID, int(Handle, char*, unsigned));
GPUREADY_FUNCTION(nvmlDeviceGetPciInfo_v3, int(Handle, nvmlPciInfo_t*));
GPUREADY_FUNCTION(nvmlDeviceGetCudaComputeCapability, int(Handle, int*, int*));
GPUREADY_FUNCTION(nvmlDeviceGetMemoryInfo, int(Handle, nvmlMemory_t*));
GPUREADY_FUNCTION(nvmlDeviceGetMemoryInfo_v2, int(Handle, nvmlMemory_v2_t*));
GPUREADY_FUNCTION(nvmlDeviceGetUtilizationRates, int(Handle, nvmlUtilization_t*));
GPUREADY_FUNCTION(nvmlDeviceGetTemperature, int(Handle, int, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetFanSpeed, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetPowerUsage, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetEnforcedPowerLimit, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetClockInfo, int(Handle, int, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetPerformanceState, int(Handle, int*));
GPUREADY_FUNCTION(nvmlDeviceGetDisplayActive, int(Handle, int*));
GPUREADY_FUNCTION(nvmlDeviceGetCurrentClocksEventReasons, int(Handle, unsigned long long*));
GPUREADY_FUNCTION(nvmlDeviceGetCurrentClocksThrottleReasons, int(Handle, unsigned long long*));
GPUREADY_FUNCTION(nvmlDeviceGetCurrPcieLinkGeneration, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetCurrPcieLinkWidth, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetMaxPcieLinkGeneration, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetMaxPcieLinkWidth, int(Handle, unsigned*));
GPUREADY_FUNCTION(nvmlDeviceGetComputeRunningProcesses,
                  int(Handle, unsigned*, nvmlProcessInfo_v1_t*));
GPUREADY_FUNCTION(nvmlDeviceGetComputeRunningProcesses_v2,
                  int(Handle, unsigned*, nvmlProcessInfo_v2_t*));
GPUREADY_FUNCTION(nvmlDeviceGetComputeRunningProcesses_v3,
                  int(Handle, unsigned*, nvmlProcessInfo_v2_t*));
GPUREADY_FUNCTION(nvmlDeviceGetGraphicsRunningProcesses,
                  int(Handle, unsigned*, nvmlProcessInfo_v1_t*));
GPUREADY_FUNCTION(nvmlDeviceGetGraphicsRunningProcesses_v2,
                  int(Handle, unsigned*, nvmlProcessInfo_v2_t*));
GPUREADY_FUNCTION(nvmlDeviceGetGraphicsRunningProcesses_v3,
                  int(Handle, unsigned*, nvmlProcessInfo_v2_t*));

}  // namespace gpuready::cuda::api
