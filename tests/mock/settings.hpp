#pragma once

// The stand-ins for NVIDIA's libraries are put on the normal library search path by the tests, and
// steered by variables:
//
//   MOCK_GPUS       "name:major.minor:MiB[:multiprocessors]" for each GPU, joined by ";"
//   MOCK_DRIVER     the driver's version, such as 580.65.06
//   MOCK_CUDA       what cuDriverGetVersion gives, such as 13000
//   MOCK_INIT       what cuInit does: an error number, "crash" or "hang"
//   MOCK_FAULTS     "function=what[@GPU]", joined by ";". `what` is as above, or "wrong" for wrong
//                   data. A name that ends in "*" stands for all that start with it.
//   MOCK_TRIGGER    a file: the faults happen only while it exists
//   MOCK_REVERSED   if set, CUDA counts from the last GPU unless CUDA_DEVICE_ORDER says otherwise
//   MOCK_VMM        0 for GPUs without virtual memory management
//   MOCK_STARTS     a file to which each cuInit adds a line: the places on the bus of its GPUs
//   MOCK_LOADS      a file to which a rehearsal adds a line for each module: its kind, and the
//   status MOCK_PCIE       "generation:lanes:most lanes:percent of its rate that copies reach"
//   MOCK_LOAD       "percent busy:MiB used"; by default the GPU is more and less busy in turn
//   MOCK_THROTTLE   NVML's mask of reasons
//   MOCK_PROCESSES  "pid:MiB" for each process that computes, joined by ";"; -1 MiB for unknown
//   MOCK_CUBLAS     its version, such as 12.9.1
//   MOCK_CUDNN      "what cudnnGetVersion gives:what cudnnGetCudartVersion gives"
//
// They use no streams, whose locale does not work beside the other C++ runtime in TensorFlow.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace mock {

inline std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// The pieces between any of `marks`, without empty ones.
inline std::vector<std::string> pieces(const std::string& text, const char* marks) {
  std::vector<std::string> all;
  for (auto start = text.find_first_not_of(marks); start != std::string::npos;) {
    const auto end = text.find_first_of(marks, start);
    all.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(marks, end);
  }
  return all;
}

inline int number_in(const char* name, const char* otherwise, std::size_t place) {
  return std::stoi(pieces(setting(name, otherwise), ":.").at(place));
}

inline int pcie(std::size_t place) { return number_in("MOCK_PCIE", "4:16:16:80", place); }

struct Gpu {
  std::string name;
  int major = 0;
  int minor = 0;
  std::uint64_t mib = 0;
  int multiprocessors = 32;
};

inline std::vector<Gpu> gpus() {
  std::vector<Gpu> all;
  for (const auto& text : pieces(setting("MOCK_GPUS", "NVIDIA GeForce RTX 4090:8.9:24564"), ";")) {
    const auto colon = text.find(':');
    const auto numbers = pieces(text.substr(colon), ":.");
    all.push_back({text.substr(0, colon), std::stoi(numbers.at(0)), std::stoi(numbers.at(1)),
                   std::stoull(numbers.at(2))});
    if (numbers.size() > 3) all.back().multiprocessors = std::stoi(numbers[3]);
  }
  return all;
}

inline Gpu gpu_at(int index) { return gpus().at(static_cast<std::size_t>(index)); }

inline std::string uuid_of(int gpu) {
  return "GPU-0" + std::to_string(gpu) + "abcdef-0102-0304-0506-0708090a0b0c";
}

/// What a function does in place of its work. The caller carries out `wrong`.
constexpr int wrong = -1;

inline int act(const std::string& what) {
  if (what == "crash") __builtin_trap();
  if (what == "hang") std::this_thread::sleep_for(std::chrono::minutes(5));
  return what == "wrong" ? wrong : std::stoi(what);
}

inline int fault(const std::string& function, int gpu = 0) {
  if (const char* trigger = std::getenv("MOCK_TRIGGER")) {
    std::FILE* file = std::fopen(trigger, "r");
    if (file == nullptr) return 0;
    std::fclose(file);
  }
  for (const auto& text : pieces(setting("MOCK_FAULTS", ""), ";")) {
    const auto parts = pieces(text, "=@");
    const std::string& name = parts.at(0);
    const bool matches = name.ends_with('*') ? function.starts_with(name.substr(0, name.size() - 1))
                                             : function == name;
    if (matches && (parts.size() < 3 || std::stoi(parts[2]) == gpu)) return act(parts.at(1));
  }
  return 0;
}

template <class T, class V>
int give(T* where, V value) {
  *where = static_cast<T>(value);
  return 0;
}

inline int give_text(char* where, std::size_t size, const std::string& text) {
  return std::snprintf(where, size, "%s", text.c_str()) < 0 ? 1 : 0;
}

}  // namespace mock

/// Returns the error that the calling function is to give, if any. Declares `is_wrong`.
#define MOCK_FAULT(gpu)                                         \
  const int status = mock::fault(__func__, gpu);                \
  [[maybe_unused]] const bool is_wrong = status == mock::wrong; \
  if (status > 0) return status
