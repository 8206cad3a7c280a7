#pragma once

#include <array>
#include <cstddef>

#include "cuda/function.hpp"

/// cuda.h. Every driver from CUDA 9 on exports these, unless a comment says otherwise.
namespace gpuready::cuda::api {

using CUdeviceptr = unsigned long long;
using std::size_t;

struct CUuuid {
  std::array<char, 16> bytes;
};

constexpr int CUDA_ERROR_OUT_OF_MEMORY = 2;
constexpr int CUDA_ERROR_STUB_LIBRARY = 34;
constexpr int CUDA_ERROR_DEVICE_UNAVAILABLE = 46;
constexpr int CUDA_ERROR_NO_DEVICE = 100;
constexpr int CUDA_ERROR_ECC_UNCORRECTABLE = 214;
constexpr int CUDA_ERROR_NOT_FOUND = 500;
constexpr int CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803;
constexpr int CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE = 804;

constexpr int CU_JIT_ERROR_LOG_BUFFER = 5;
constexpr int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;

constexpr int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8;
constexpr int CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9;
constexpr int CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12;
constexpr int CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13;
constexpr int CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14;
constexpr int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
constexpr int CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17;
constexpr int CU_DEVICE_ATTRIBUTE_INTEGRATED = 18;
constexpr int CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH = 24;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT = 25;
constexpr int CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH = 26;
constexpr int CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = 31;
constexpr int CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32;
constexpr int CU_DEVICE_ATTRIBUTE_TCC_DRIVER = 35;
constexpr int CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36;
constexpr int CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37;
constexpr int CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39;
constexpr int CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = 40;
constexpr int CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81;
constexpr int CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED = 90;
constexpr int CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95;
constexpr int CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102;

GPUREADY_FUNCTION(cuInit, int(unsigned));
GPUREADY_FUNCTION(cuDriverGetVersion, int(int*));
GPUREADY_FUNCTION(cuGetErrorName, int(int, const char**));
GPUREADY_FUNCTION(cuDeviceGetCount, int(int*));
GPUREADY_FUNCTION(cuDeviceGet, int(int*, int));
GPUREADY_FUNCTION(cuDeviceGetName, int(char*, int, int));
GPUREADY_FUNCTION(cuDeviceGetPCIBusId, int(char*, int, int));
/// From CUDA 9.2 on.
GPUREADY_FUNCTION(cuDeviceGetUuid, int(CUuuid*, int));
GPUREADY_FUNCTION(cuDeviceGetAttribute, int(int*, int, int));
GPUREADY_FUNCTION(cuDeviceTotalMem_v2, int(size_t*, int));
GPUREADY_FUNCTION(cuDevicePrimaryCtxRetain, int(Handle*, int));
GPUREADY_FUNCTION(cuCtxSetCurrent, int(Handle));
GPUREADY_FUNCTION(cuCtxSynchronize, int());
GPUREADY_FUNCTION(cuMemGetInfo_v2, int(size_t*, size_t*));
GPUREADY_FUNCTION(cuMemAlloc_v2, int(CUdeviceptr*, size_t));
GPUREADY_FUNCTION(cuMemFree_v2, int(CUdeviceptr));
GPUREADY_FUNCTION(cuMemAllocHost_v2, int(void**, size_t));
GPUREADY_FUNCTION(cuMemFreeHost, int(void*));
GPUREADY_FUNCTION(cuMemcpyHtoD_v2, int(CUdeviceptr, const void*, size_t));
GPUREADY_FUNCTION(cuMemcpyDtoH_v2, int(void*, CUdeviceptr, size_t));
GPUREADY_FUNCTION(cuMemcpyHtoDAsync_v2, int(CUdeviceptr, const void*, size_t, Handle));
GPUREADY_FUNCTION(cuMemcpyDtoHAsync_v2, int(void*, CUdeviceptr, size_t, Handle));
GPUREADY_FUNCTION(cuMemcpyDtoD_v2, int(CUdeviceptr, CUdeviceptr, size_t));
GPUREADY_FUNCTION(cuEventCreate, int(Handle*, unsigned));
GPUREADY_FUNCTION(cuEventRecord, int(Handle, Handle));
GPUREADY_FUNCTION(cuEventSynchronize, int(Handle));
GPUREADY_FUNCTION(cuEventElapsedTime, int(float*, Handle, Handle));
GPUREADY_FUNCTION(cuModuleLoadDataEx, int(Handle*, const void*, unsigned, int*, void**));
GPUREADY_FUNCTION(cuModuleGetFunction, int(Handle*, Handle, const char*));
GPUREADY_FUNCTION(cuLaunchKernel, int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned,
                                      unsigned, unsigned, Handle, void**, void**));

}  // namespace gpuready::cuda::api
