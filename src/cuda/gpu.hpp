#pragma once

#include <memory>
#include <vector>

#include "cuda/binding.hpp"

namespace gpuready::cuda {

/// Memory on a GPU, freed with its last copy.
class Buffer {
 public:
  static Checked<Buffer> allocate(const Binding& driver, std::size_t bytes);
  static Checked<Buffer> holding(const Binding& driver, const std::vector<float>& values);

  api::CUdeviceptr address() const { return *address_; }
  /// The address as cuBLAS and cuDNN take it.
  float* floats() const;

 private:
  std::shared_ptr<const api::CUdeviceptr> address_;
};

/// One GPU of a driver that has started.
class Gpu {
 public:
  static Checked<Gpu> open(const Binding& driver, int ordinal);

  const Binding& driver() const { return driver_; }
  const std::string& name() const { return name_; }
  std::optional<int> attribute(int which) const;
  Checked<int> required_attribute(int which) const;
  std::optional<Version> capability() const;
  Checked<std::size_t> total_memory() const;
  /// "0000:01:00.0"; empty if the driver does not say.
  std::string bus_id() const;
  /// As NVML and CUDA_VISIBLE_DEVICES write it, "GPU-8a7b…"; empty if the driver does not say.
  std::string uuid() const;
  /// NVML's handle for the same GPU, or null. The two libraries count GPUs in different orders.
  api::Handle handle_in(const Binding& nvml) const;

  /// Makes this the GPU that the calling thread works on, by the context that cuBLAS and cuDNN use
  /// too. It lasts as long as the process.
  Checked<> enter() const;
  /// Waits for the GPU, and compares what `buffer` holds with what the CPU worked out.
  Checked<> compare(const Buffer& buffer, const std::vector<float>& expected,
                    const Message& subject) const;

 private:
  explicit Gpu(const Binding& driver) : driver_(driver) {}

  Binding driver_;
  int handle_ = 0;
  std::string name_;
};

/// Whole numbers from -4 to 4 in no order. Sums of their products are exact in every precision that
/// a GPU may choose, so any difference from the CPU is a fault.
std::vector<float> small_numbers(std::size_t count, unsigned seed);

}  // namespace gpuready::cuda
