#include "cuda/gpu.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "cuda/nvml_api.hpp"

namespace gpuready::cuda {

Checked<Buffer> Buffer::allocate(const Binding& driver, std::size_t bytes) {
  api::CUdeviceptr address = 0;
  TRY(driver.check(api::cuMemAlloc_v2, &address, bytes));
  Buffer buffer;
  buffer.address_.reset(new api::CUdeviceptr(address), [driver](const api::CUdeviceptr* owned) {
    driver.call(api::cuMemFree_v2, *owned);
    delete owned;
  });
  return buffer;
}

Checked<Buffer> Buffer::holding(const Binding& driver, const std::vector<float>& values) {
  const std::size_t bytes = values.size() * sizeof(float);
  TRY_SET(Buffer buffer, allocate(driver, bytes));
  TRY(driver.check(api::cuMemcpyHtoD_v2, buffer.address(), values.data(), bytes));
  return buffer;
}

float* Buffer::floats() const { return std::bit_cast<float*>(address()); }

Checked<Gpu> Gpu::open(const Binding& driver, int ordinal) {
  Gpu gpu(driver);
  Text name{};
  TRY(driver.check(api::cuDeviceGet, &gpu.handle_, ordinal));
  TRY(driver.check(api::cuDeviceGetName, name.data(), text_size, gpu.handle_));
  gpu.name_ = name.data();
  return gpu;
}

Checked<int> Gpu::required_attribute(int which) const {
  int value = 0;
  TRY(driver_.check(api::cuDeviceGetAttribute, &value, which, handle_));
  return value;
}

std::optional<int> Gpu::attribute(int which) const {
  const auto value = required_attribute(which);
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<Version> Gpu::capability() const {
  const auto major = attribute(api::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const auto minor = attribute(api::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (!major || !minor) return std::nullopt;
  return Version{*major, *minor};
}

Checked<std::size_t> Gpu::total_memory() const {
  std::size_t bytes = 0;
  TRY(driver_.check(api::cuDeviceTotalMem_v2, &bytes, handle_));
  return bytes;
}

std::string Gpu::bus_id() const {
  Text id{};
  return driver_.call(api::cuDeviceGetPCIBusId, id.data(), text_size, handle_) == 0 ? id.data()
                                                                                    : "";
}

std::string Gpu::uuid() const {
  api::CUuuid id{};
  if (driver_.call(api::cuDeviceGetUuid, &id, handle_) != 0) return {};
  std::string text = "GPU";
  for (std::size_t i = 0; i < id.bytes.size(); ++i) {
    if (has(std::array<std::size_t, 5>{0, 4, 6, 8, 10}, i)) text += '-';
    text += lower(hex(static_cast<unsigned char>(id.bytes.at(i)), 2));
  }
  return text;
}

api::Handle Gpu::handle_in(const Binding& nvml) const {
  api::Handle handle = nullptr;
  const std::string id = uuid();
  const int status =
      id.empty() ? nvml.call(api::nvmlDeviceGetHandleByPciBusId_v2, bus_id().c_str(), &handle)
                 : nvml.call(api::nvmlDeviceGetHandleByUUID, id.c_str(), &handle);
  return status == 0 ? handle : nullptr;
}

Checked<> Gpu::enter() const {
  api::Handle context = nullptr;
  TRY(driver_.check(api::cuDevicePrimaryCtxRetain, &context, handle_));
  return driver_.check(api::cuCtxSetCurrent, context);
}

Checked<> Gpu::compare(const Buffer& buffer, const std::vector<float>& expected,
                       const Message& subject) const {
  // Transforms such as Winograd's round a little even on whole numbers.
  constexpr float tolerance = 0.01F;
  std::vector<float> got(expected.size(), std::nanf(""));
  TRY(driver_.check(api::cuCtxSynchronize));
  TRY(driver_.check(api::cuMemcpyDtoH_v2, got.data(), buffer.address(),
                    got.size() * sizeof(float)));
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool right = std::abs(got[i] - expected[i]) <= tolerance;
    if (!right && wrong++ == 0) first = i;
  }
  if (wrong == 0) return {};
  return fail(Fault{Fault::Kind::wrong_result, subject.english(), 0,
                    say("{} of {} numbers differ from the CPU's; the first is {} instead of {}",
                        wrong, got.size(), decimal(got[first], 2), decimal(expected[first], 2))
                        .str()});
}

std::vector<float> small_numbers(std::size_t count, unsigned seed) {
  std::vector<float> numbers(count);
  for (float& number : numbers) {
    seed = seed * 1664525U + 1013904223U;
    number = static_cast<float>((seed >> 16U) % 9) - 4;
  }
  return numbers;
}

}  // namespace gpuready::cuda
