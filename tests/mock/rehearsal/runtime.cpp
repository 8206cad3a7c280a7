// CUDA's runtime, cuBLAS, cuDNN and NCCL for a rehearsal. The real ones need a private part of the
// real driver. Most of a build's modules are registered with the runtime, which loads one when a
// kernel of it is first used.

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "../settings.hpp"
#include "modules.hpp"

using mock::give;

extern "C" {
int cuDeviceGet(int* device, int ordinal);
int cuDeviceGetCount(int* count);
int cuDeviceGetAttribute(int* value, int attribute, int device);
int cuDevicePrimaryCtxRetain(void** retained, int gpu);
int cuCtxSetCurrent(void* chosen);
int cuDriverGetVersion(int* version);
int cuGetErrorName(int error, const char** name);
}

namespace {

struct Modules {
  std::mutex mutex;
  /// The fat binary of each kernel, by the address that stands for the kernel on the host.
  std::map<const void*, const char*> images;
  std::map<std::pair<const char*, int>, int> statuses;
};

Modules& modules() {
  static auto* const all = new Modules;
  return *all;
}

thread_local int last_error = 0;

int use_kernel(const void* kernel) {
  const std::lock_guard lock(modules().mutex);
  const auto image = modules().images.find(kernel);
  if (image == modules().images.end()) return 0;
  const int gpu = rehearsal::current_gpu();
  const auto [status, is_new] = modules().statuses.try_emplace({image->second, gpu});
  if (is_new) status->second = rehearsal::load_status(image->second, gpu);
  return last_error = status->second;
}

int gpu_of(int ordinal) {
  int gpu = 0;
  cuDeviceGet(&gpu, ordinal);
  return gpu;
}

/// The start of cudaDeviceProp, which is the same in CUDA 11 and 12.
struct Properties {
  std::array<char, 288> name_and_ids;
  std::size_t memory, shared_per_block;
  int registers_per_block, warp_size;
  std::size_t pitch;
  int threads_per_block;
  std::array<int, 3> largest_block, largest_grid;
  int clock;
  std::size_t constant_memory;
  int major, minor;
  std::array<char, 20> textures_and_overlap;
  int multiprocessors;
  std::array<char, 232> more;
  int threads_per_multiprocessor;
  std::array<int, 3> priorities_and_caches;
  std::size_t shared_per_multiprocessor;
  int registers_per_multiprocessor;
};

struct Launch {
  std::array<unsigned, 3> grid, block;
  std::size_t shared;
  void* stream;
};
thread_local Launch launch;

int make_handle(void** handle) { return give(handle, std::calloc(1, 64)); }

}  // namespace

extern "C" {

struct Dimensions {
  std::array<unsigned, 3> sizes;
};

/// The argument is a wrapper: two numbers, then the fat binary's address.
const char** __cudaRegisterFatBinary(const char** wrapper) { return &wrapper[1]; }
void __cudaRegisterFunction(const char** image, const void* kernel) {
  const std::lock_guard lock(modules().mutex);
  modules().images[kernel] = *image;
}
int __cudaPushCallConfiguration(Dimensions grid, Dimensions block, std::size_t shared,
                                void* stream) {
  return give(&launch, Launch{grid.sizes, block.sizes, shared, stream});
}
int __cudaPopCallConfiguration(Dimensions* grid, Dimensions* block, std::size_t* shared,
                               void** stream) {
  return give(&grid->sizes, launch.grid) + give(&block->sizes, launch.block) +
         give(shared, launch.shared) + give(stream, launch.stream);
}
int cudaLaunchKernel(const void* kernel) { return use_kernel(kernel); }
int cudaGetFuncBySymbol(void** function, const void* kernel) {
  return make_handle(function) + use_kernel(kernel);
}
int cudaFuncGetAttributes(std::array<int, 14>* attributes, const void* kernel) {
  const mock::Gpu gpu = mock::gpu_at(rehearsal::current_gpu());
  const int capability = gpu.major * 10 + gpu.minor;
  // After three sizes come the threads of a block, the registers, and the targets of PTX and code.
  *attributes = {0, 0, 0, 0, 0, 0, 1024, 32, std::min(capability, 90), capability};
  return use_kernel(kernel);
}
int cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks) { return give(blocks, 2); }

int cudaPeekAtLastError() { return last_error; }
int cudaGetLastError() { return std::exchange(last_error, 0); }
const char* cudaGetErrorName(int error) {
  const char* name = nullptr;
  cuGetErrorName(error, &name);
  return name;
}
const char* cudaGetErrorString(int error) { return cudaGetErrorName(error); }

int cudaDriverGetVersion(int* version) { return cuDriverGetVersion(version); }
int cudaRuntimeGetVersion(int* version) {
  return give(version, mock::number_in("MOCK_RUNTIME", "12090", 0));
}
int cudaGetDeviceCount(int* count) { return cuDeviceGetCount(count); }
int cudaSetDevice(int ordinal) {
  void* context = nullptr;
  return cuDevicePrimaryCtxRetain(&context, gpu_of(ordinal)) + cuCtxSetCurrent(context);
}
int cudaGetDevice(int* ordinal) {
  int count = 0;
  cuDeviceGetCount(&count);
  for (*ordinal = count - 1; *ordinal > 0 && gpu_of(*ordinal) != rehearsal::current_gpu();)
    --*ordinal;
  return 0;
}
int cudaDeviceGetAttribute(int* value, int attribute, int ordinal) {
  return cuDeviceGetAttribute(value, attribute, gpu_of(ordinal));
}
int cudaDeviceGetStreamPriorityRange(int* least, int* most) {
  return give(least, 0) + give(most, -5);
}
int cudaGetDeviceProperties(Properties* properties, int ordinal) {
  const mock::Gpu gpu = mock::gpu_at(gpu_of(ordinal));
  Properties& p = *properties = {};
  p.memory = gpu.mib << 20U;
  p.major = gpu.major;
  p.minor = gpu.minor;
  p.multiprocessors = gpu.multiprocessors;
  p.warp_size = 32;
  p.threads_per_block = p.threads_per_multiprocessor = 1024;
  p.registers_per_block = p.registers_per_multiprocessor = 65536;
  p.shared_per_block = p.shared_per_multiprocessor = 49152;
  p.largest_block = {1024, 1024, 64};
  p.largest_grid = {2147483647, 65535, 65535};
  return mock::give_text(p.name_and_ids.data(), 256, gpu.name);
}
int cudaGetDeviceProperties_v2(Properties* properties, int ordinal) {
  return cudaGetDeviceProperties(properties, ordinal);
}

int cublasCreate_v2(void** handle) { return make_handle(handle); }
int cublasLtCreate(void** handle) { return make_handle(handle); }
int cublasGetVersion_v2(void* /*handle*/, int* version) { return give(version, 120901); }

int cudnnCreate(void** handle) { return make_handle(handle); }
/// MOCK_CUDNN_VERSION is that of the environment's own cuDNN, such as 9.10.
int cudnnGetProperty(unsigned place, int* value) {
  return give(value, place < 2 ? mock::number_in("MOCK_CUDNN_VERSION", "9.10", place) : 99);
}
std::size_t cudnnGetVersion() {
  const int major = mock::number_in("MOCK_CUDNN_VERSION", "9.10", 0);
  const int number = major * (major < 9 ? 1000 : 10000) +
                     mock::number_in("MOCK_CUDNN_VERSION", "9.10", 1) * 100 + 99;
  return static_cast<std::size_t>(number);
}

int ncclCommInitRank(void** communicator) { return make_handle(communicator); }

}  // extern "C"
