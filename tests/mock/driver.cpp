// A stand-in for the CUDA driver: the part that lists GPUs. See settings.hpp.

#include <algorithm>
#include <array>
#include <numeric>

#include "settings.hpp"

namespace {

using mock::give;
using mock::gpu_at;

constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int not_supported = 801;

/// For each of CUDA's ordinals, the GPU's place on the bus. That is its handle too.
std::vector<int> visible_gpus() {
  std::vector<int> all(mock::gpus().size());
  std::iota(all.begin(), all.end(), 0);
  if (std::getenv("MOCK_REVERSED") != nullptr &&
      mock::setting("CUDA_DEVICE_ORDER", "") != "PCI_BUS_ID")
    std::reverse(all.begin(), all.end());
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) return all;
  std::vector<int> visible;
  for (const std::string& entry : mock::pieces(list, ",")) {
    // The driver stops at the first entry that names no GPU.
    const auto named = std::find_if(all.begin(), all.end(), [&](const int& gpu) {
      return entry == std::to_string(&gpu - all.data()) || mock::uuid_of(gpu).starts_with(entry);
    });
    if (named == all.end()) break;
    visible.push_back(*named);
  }
  return visible;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  if (std::FILE* starts = std::fopen(mock::setting("MOCK_STARTS", "").c_str(), "a")) {
    for (const int gpu : visible_gpus()) std::fprintf(starts, "%d", gpu);
    std::fputs("\n", starts);
    std::fclose(starts);
  }
  const int status = mock::act(mock::setting("MOCK_INIT", "0"));
  return visible_gpus().empty() ? no_device : status;
}

int cuDriverGetVersion(int* version) {
  return give(version, mock::number_in("MOCK_CUDA", "13000", 0));
}

int cuDeviceGetCount(int* count) {
  MOCK_FAULT(0);
  return give(count, is_wrong ? 0 : visible_gpus().size());
}

int cuDeviceGet(int* device, int ordinal) {
  const auto place = static_cast<std::size_t>(ordinal);
  return place < visible_gpus().size() ? give(device, visible_gpus()[place]) : invalid_device;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  MOCK_FAULT(device);
  return give(bytes, is_wrong ? 0 : gpu_at(device).mib << 20U);
}

int cuDeviceGetName(char* name, int size, int device) {
  return mock::give_text(name, static_cast<std::size_t>(size), gpu_at(device).name);
}

int cuDeviceGetPCIBusId(char* id, int size, int device) {
  return mock::give_text(id, static_cast<std::size_t>(size),
                         "0000:0" + std::to_string(device + 1) + ":00.0");
}

int cuDeviceGetUuid(std::array<unsigned char, 16>* uuid, int device) {
  *uuid = {
      static_cast<unsigned char>(device), 0xab, 0xcd, 0xef, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  return 0;
}

int cuDeviceComputeCapability(int* major, int* minor, int device) {
  return give(major, gpu_at(device).major) + give(minor, gpu_at(device).minor);
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  constexpr int first_optional_feature = 100;
  switch (attribute) {
    case 4: return give(value, 64);          // depth of a block
    case 5: return give(value, 2147483647);  // width of a grid
    case 6:                                  // its height
    case 7: return give(value, 65535);       // its depth
    case 12:                                 // registers of a block
    case 82: return give(value, 65536);      // and of a multiprocessor
    case 106: return give(value, 16);        // blocks on a multiprocessor
    case 81:                                 // shared memory of a multiprocessor
    case 97:                                 // the most that a block may ask for
    case 8: return give(value, 48 << 10);    // shared memory of a block
    case 10: return give(value, 32);         // warp size
    case 13: return give(value, 2520000);    // clock
    case 16: return give(value, gpu_at(device).multiprocessors);
    case 17:                                // time limit on kernels
    case 18:                                // integrated
    case 20: return give(value, 0);         // compute mode
    case 36: return give(value, 10501000);  // memory clock
    case 37: return give(value, 384);       // memory bus
    case 38: return give(value, 6 << 20);   // L2 cache
    case 75: return give(value, gpu_at(device).major);
    case 76: return give(value, gpu_at(device).minor);
    case 102: return give(value, mock::number_in("MOCK_VMM", "1", 0));
    default: return give(value, attribute >= first_optional_feature ? 0 : 1024);
  }
}

int cuGetErrorName(int error, const char** name) {
  switch (error) {
    case 2: return give(name, "CUDA_ERROR_OUT_OF_MEMORY");
    case no_device: return give(name, "CUDA_ERROR_NO_DEVICE");
    case 209: return give(name, "CUDA_ERROR_NO_BINARY_FOR_GPU");
    case 222: return give(name, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION");
    case 700: return give(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
    default: return give(name, "CUDA_ERROR_FROM_THE_MOCK");
  }
}

int cuGetErrorString(int error, const char** text) { return cuGetErrorName(error, text); }
int cuGetExportTable(const void** /*table*/, const void* /*id*/) { return not_supported; }

}  // extern "C"
