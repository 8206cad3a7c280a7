// A stand-in for NVML. See settings.hpp.

#include <array>
#include <cmath>

#include "settings.hpp"

namespace {

using mock::give;

constexpr int invalid_argument = 2;
constexpr int insufficient_size = 7;
constexpr int version_mismatch = 25;
constexpr std::uint64_t reserved_bytes = 400 << 20U;

unsigned busy_percent(int gpu) {
  if (std::getenv("MOCK_LOAD") != nullptr)
    return static_cast<unsigned>(mock::number_in("MOCK_LOAD", "", 0));
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<unsigned>(50 + 49 * std::sin(now.count() + gpu));
}

std::uint64_t total_bytes(int gpu) { return mock::gpu_at(gpu).mib << 20U; }

std::uint64_t used_bytes(int gpu) {
  if (std::getenv("MOCK_LOAD") == nullptr) return total_bytes(gpu) / 2;
  return static_cast<std::uint64_t>(mock::number_in("MOCK_LOAD", "", 1)) << 20U;
}

int give_handle(unsigned index, int** handle) {
  static std::array<int, 64> handles;
  if (index >= mock::gpus().size()) return invalid_argument;
  return give(&handles.at(index), index) + give(handle, &handles.at(index));
}

template <class T, class V>
int reading(const char* function, const int* gpu, T* where, V value) {
  const int status = mock::fault(function, *gpu);
  return status != 0 ? status : give(where, value);
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return mock::fault(__func__); }
int nvmlInitWithFlags(unsigned /*flags*/) { return nvmlInit_v2(); }
int nvmlShutdown() { return 0; }
const char* nvmlErrorString(int /*error*/) { return "Error from the mock"; }
int nvmlDeviceGetCount_v2(unsigned* count) { return give(count, mock::gpus().size()); }

int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  return mock::give_text(version, size, mock::setting("MOCK_DRIVER", "580.65.06"));
}

int nvmlSystemGetCudaDriverVersion(int* version) {
  return give(version, mock::number_in("MOCK_CUDA", "13000", 0));
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, int** handle) {
  MOCK_FAULT(static_cast<int>(index));
  return give_handle(index, handle);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, int** handle) {
  return give_handle(static_cast<unsigned>(std::stoi(mock::pieces(id, ":").at(1)) - 1), handle);
}

int nvmlDeviceGetHandleByUUID(const char* uuid, int** handle) {
  for (unsigned gpu = 0; gpu < mock::gpus().size(); ++gpu) {
    if (mock::uuid_of(static_cast<int>(gpu)) == uuid) return give_handle(gpu, handle);
  }
  return invalid_argument;
}

int nvmlDeviceGetIndex(const int* gpu, unsigned* index) { return give(index, *gpu); }

int nvmlDeviceGetName(const int* gpu, char* name, unsigned size) {
  return mock::give_text(name, size, mock::gpu_at(*gpu).name);
}

int nvmlDeviceGetUUID(const int* gpu, char* uuid, unsigned size) {
  return mock::give_text(uuid, size, mock::uuid_of(*gpu));
}

int nvmlDeviceGetPciInfo_v3(const int* gpu, char* info) {
  constexpr std::size_t bus_id_offset = 36;
  return mock::give_text(info + bus_id_offset, 32,
                         "00000000:0" + std::to_string(*gpu + 1) + ":00.0");
}

int nvmlDeviceGetCudaComputeCapability(const int* gpu, int* major, int* minor) {
  return give(major, mock::gpu_at(*gpu).major) + give(minor, mock::gpu_at(*gpu).minor);
}

int nvmlDeviceGetMemoryInfo(const int* gpu, std::array<std::uint64_t, 3>* memory) {
  const std::uint64_t used = used_bytes(*gpu) + reserved_bytes;
  return reading(__func__, gpu, memory,
                 std::array{total_bytes(*gpu), total_bytes(*gpu) - used, used});
}

int nvmlDeviceGetMemoryInfo_v2(const int* gpu, std::array<std::uint64_t, 5>* memory) {
  if (static_cast<std::uint32_t>(memory->at(0)) != (sizeof *memory | 2U << 24U))
    return version_mismatch;
  const std::uint64_t free = total_bytes(*gpu) - used_bytes(*gpu) - reserved_bytes;
  return reading(
      __func__, gpu, memory,
      std::array{memory->at(0), total_bytes(*gpu), reserved_bytes, free, used_bytes(*gpu)});
}

int nvmlDeviceGetUtilizationRates(const int* gpu, std::array<unsigned, 2>* rates) {
  return reading(__func__, gpu, rates, std::array{busy_percent(*gpu), busy_percent(*gpu) / 2});
}

int nvmlDeviceGetTemperature(const int* gpu, int /*sensor*/, unsigned* celsius) {
  return reading(__func__, gpu, celsius, 40 + busy_percent(*gpu) / 3);
}
int nvmlDeviceGetFanSpeed(const int* gpu, unsigned* percent) {
  return reading(__func__, gpu, percent, 30 + busy_percent(*gpu) / 2);
}
int nvmlDeviceGetPowerUsage(const int* gpu, unsigned* milliwatts) {
  return reading(__func__, gpu, milliwatts, 20500 + 4000 * busy_percent(*gpu));
}
int nvmlDeviceGetEnforcedPowerLimit(const int* gpu, unsigned* milliwatts) {
  return reading(__func__, gpu, milliwatts, 450000);
}
int nvmlDeviceGetPowerManagementLimit(const int* gpu, unsigned* milliwatts) {
  return reading(__func__, gpu, milliwatts, 450000);
}
int nvmlDeviceGetClockInfo(const int* gpu, int /*clock*/, unsigned* megahertz) {
  return reading(__func__, gpu, megahertz, 2520);
}
int nvmlDeviceGetPerformanceState(const int* gpu, int* state) {
  return reading(__func__, gpu, state, busy_percent(*gpu) > 0 ? 2 : 8);
}
int nvmlDeviceGetDisplayActive(const int* gpu, int* active) {
  return reading(__func__, gpu, active, *gpu == 0);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(const int* gpu, std::uint64_t* reasons) {
  return reading(__func__, gpu, reasons, mock::number_in("MOCK_THROTTLE", "0", 0));
}
int nvmlDeviceGetCurrPcieLinkGeneration(const int* gpu, unsigned* generation) {
  return reading(__func__, gpu, generation, mock::pcie(0));
}
int nvmlDeviceGetMaxPcieLinkGeneration(const int* gpu, unsigned* generation) {
  return reading(__func__, gpu, generation, mock::pcie(0));
}
int nvmlDeviceGetCurrPcieLinkWidth(const int* gpu, unsigned* lanes) {
  return reading(__func__, gpu, lanes, mock::pcie(1));
}
int nvmlDeviceGetMaxPcieLinkWidth(const int* gpu, unsigned* lanes) {
  return reading(__func__, gpu, lanes, mock::pcie(2));
}

int nvmlDeviceGetComputeRunningProcesses_v3(const int* gpu, unsigned* count,
                                            std::array<std::int64_t, 3>* rows) {
  MOCK_FAULT(*gpu);
  const auto processes = mock::pieces(*gpu == 0 ? mock::setting("MOCK_PROCESSES", "") : "", ";");
  const bool fits = processes.size() <= *count;
  *count = static_cast<unsigned>(processes.size());
  if (!fits) return insufficient_size;
  for (const std::string& process : processes) {
    const auto numbers = mock::pieces(process, ":");
    const std::int64_t mib = std::stoll(numbers.at(1));
    *rows++ = {std::stoll(numbers.at(0)), mib < 0 ? -1 : mib * 1024 * 1024, -1};
  }
  return 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const int* gpu, unsigned* count, void* /*rows*/) {
  return reading(__func__, gpu, count, 0);
}

}  // extern "C"
