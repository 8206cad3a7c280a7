// The half of the driver that a rehearsal adds to ../driver.cpp. Memory is the host's, and kernels
// do nothing, so every number that comes out is wrong. rehearsal.py makes each function that is not
// defined here report success.

#include <array>
#include <atomic>
#include <cstring>

#include "../settings.hpp"
#include "modules.hpp"

using mock::give;

namespace {

constexpr int invalid_handle = 400;
constexpr std::size_t page = std::size_t{2} << 20U;

/// A GPU's context is the address of its element.
std::array<std::atomic<bool>, 16> is_active;
thread_local void* context = nullptr;

/// The system hands out so much only as it is touched. It is never freed.
int reserve(void** address, std::size_t bytes, std::size_t alignment = 512) {
  const auto start = reinterpret_cast<std::uintptr_t>(std::calloc(bytes + alignment, 1));
  const std::uintptr_t aligned = (start + alignment - 1) / alignment * alignment;
  std::memcpy(address, &aligned, sizeof aligned);
  return start == 0 ? 2 : 0;
}

int load(void** module, const char* image) {
  const int status = rehearsal::load_status(image, rehearsal::current_gpu());
  return status != 0 ? status : reserve(module, 8);
}

int copy(void* to, const void* from, std::size_t bytes) {
  std::memmove(to, from, bytes);
  return 0;
}

}  // namespace

int& rehearsal::current_gpu() {
  thread_local int gpu = 0;
  return gpu;
}

extern "C" {

int rehearsal_succeed() { return 0; }

int cuModuleLoadData(void** module, const char* image) { return load(module, image); }
int cuModuleLoadDataEx(void** module, const char* image) { return load(module, image); }
int cuModuleLoadFatBinary(void** module, const char* image) { return load(module, image); }
int cuModuleGetFunction(void** function, void* module) {
  return module != nullptr ? reserve(function, 8) : invalid_handle;
}
int cuModuleGetGlobal_v2(void** address, std::size_t* bytes) {
  if (bytes != nullptr) *bytes = page;
  return reserve(address, page);
}
int cuLaunchKernel(void* function) { return function != nullptr ? 0 : invalid_handle; }
int cuFuncGetAttribute(int* value, int which) {
  constexpr int threads_per_block = 0;
  constexpr int registers = 4;
  return give(value, which == threads_per_block ? 1024 : which == registers ? 32 : 0);
}
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return give(blocks, 2); }
int cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks) { return give(blocks, 2); }

int cuDevicePrimaryCtxGetState(int gpu, unsigned* flags, int* active) {
  return give(flags, 0) + give(active, is_active.at(static_cast<std::size_t>(gpu)).load());
}
int cuDevicePrimaryCtxRetain(void** retained, int gpu) {
  is_active.at(static_cast<std::size_t>(gpu)) = true;
  return give(retained, &is_active.at(static_cast<std::size_t>(gpu)));
}
int cuCtxSetCurrent(std::atomic<bool>* chosen) {
  if (chosen != nullptr) rehearsal::current_gpu() = static_cast<int>(chosen - is_active.data());
  return give(&context, chosen);
}
int cuCtxGetCurrent(void** current) { return give(current, context); }
int cuCtxGetDevice(int* gpu) { return give(gpu, rehearsal::current_gpu()); }
int cuCtxGetStreamPriorityRange(int* least, int* most) { return give(least, 0) + give(most, -5); }
int cuDeviceCanAccessPeer(int* can) { return give(can, 0); }

int cuStreamCreate(void** stream) { return reserve(stream, 8); }
int cuStreamCreateWithPriority(void** stream) { return reserve(stream, 8); }
int cuStreamIsCapturing(void* /*stream*/, int* is) { return give(is, 0); }
int cuEventCreate(void** event) { return reserve(event, 8); }
int cuEventElapsedTime(float* milliseconds) { return give(milliseconds, 1); }
int cuGraphCreate(void** graph) { return reserve(graph, 8); }
int cuLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) {
  function(data);
  return 0;
}
int cuStreamAddCallback(void* stream, void (*function)(void*, int, void*), void* data) {
  function(stream, 0, data);
  return 0;
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  const std::uint64_t bytes = mock::gpu_at(rehearsal::current_gpu()).mib << 20U;
  return give(free, bytes) + give(total, bytes);
}
int cuMemAlloc_v2(void** address, std::size_t bytes) { return reserve(address, bytes); }
int cuMemHostAlloc(void** address, std::size_t bytes) { return reserve(address, bytes); }
int cuMemAllocHost_v2(void** address, std::size_t bytes) { return reserve(address, bytes); }
int cuMemCreate(void** handle) { return reserve(handle, 8); }
int cuMemGetAllocationGranularity(std::size_t* bytes) { return give(bytes, page); }
int cuMemAddressReserve(void** address, std::size_t bytes) { return reserve(address, bytes, page); }
int cuPointerGetAttribute(void* value, int which) {
  constexpr int its_context = 1;
  constexpr int memory_type = 2;
  constexpr int on_a_gpu = 2;
  if (which == its_context) return give(static_cast<void**>(value), context);
  return give(static_cast<int*>(value), which == memory_type ? on_a_gpu : 0);
}

#define COPYING(name) \
  int name(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
COPYING(cuMemcpyHtoD_v2)
COPYING(cuMemcpyDtoH_v2)
COPYING(cuMemcpyDtoD_v2)
COPYING(cuMemcpyAsync)
COPYING(cuMemcpyHtoDAsync_v2)
COPYING(cuMemcpyDtoHAsync_v2)
COPYING(cuMemcpyDtoDAsync_v2)
COPYING(cudaMemcpyAsync)

}  // extern "C"
