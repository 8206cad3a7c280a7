#include "modules.hpp"

#include <cstring>
#include <string_view>

#include "../settings.hpp"

namespace rehearsal {
namespace {

template <class T>
T field(const char* start, std::size_t offset) {
  T value{};
  std::memcpy(&value, start + offset, sizeof value);
  return value;
}

/// As 85 for PTX 8.5, by the release history in NVIDIA's manual of PTX.
int newest_ptx() {
  const int cuda = mock::number_in("MOCK_CUDA", "13000", 0);
  const int minor = cuda % 1000 / 10;
  // CUDA 12.6 brought no new PTX.
  return (cuda / 1000 - 4) * 10 + (cuda >= 12060 && cuda < 13000 ? minor - 1 : minor);
}

bool code_fits(int target, int gpu) { return target / 10 == gpu / 10 && target <= gpu; }

/// `start` is how the text begins. Compression leaves that as it is.
bool ptx_fits(int target, std::string_view start, int gpu) {
  const bool is_for_one =
      start.find("sm_" + std::to_string(target) + "a") != std::string_view::npos;
  return is_for_one ? target == gpu : target <= gpu;
}

int status_of_fat_binary(const char* image, int gpu) {
  constexpr int machine_code = 2;
  int status = no_binary_for_gpu;
  const char* const end = image + 16 + field<std::uint64_t>(image, 8);
  for (const char* entry = image + 16; entry < end;) {
    const char* const payload = entry + field<std::uint32_t>(entry, 4);
    const auto size = field<std::uint64_t>(entry, 8);
    const int target = field<int>(entry, 28);
    if (field<std::uint16_t>(entry, 0) == machine_code) {
      if (code_fits(target, gpu)) return 0;
    } else if (status != 0 &&
               ptx_fits(target, {payload, std::min<std::uint64_t>(size, 300)}, gpu)) {
      const int version = field<std::uint16_t>(entry, 26) * 10 + field<std::uint16_t>(entry, 24);
      status = version <= newest_ptx() ? 0 : unsupported_ptx_version;
    }
    entry = payload + size;
  }
  return status;
}

int status_of_cubin(const char* image, int gpu) {
  // From version 8 of NVIDIA's ABI, the target is in the second byte of the ELF's flags.
  return code_fits(field<std::uint8_t>(image, image[8] >= 8 ? 49 : 48), gpu) ? 0
                                                                             : no_binary_for_gpu;
}

int status_of_ptx(const char* text, int gpu) {
  int major = 0;
  int minor = 0;
  int target = 0;
  const char* const start = std::strstr(text, ".version");
  if (start == nullptr) return 0;  // XLA's module of constants alone may be empty.
  if (std::sscanf(start, ".version %d.%d .target sm_%d", &major, &minor, &target) != 3 ||
      !ptx_fits(target, std::string_view(start).substr(0, 60), gpu))
    return no_binary_for_gpu;
  return major * 10 + minor <= newest_ptx() ? 0 : unsupported_ptx_version;
}

}  // namespace

int load_status(const char* image, int gpu) {
  const int capability = mock::gpu_at(gpu).major * 10 + mock::gpu_at(gpu).minor;
  const bool is_shipped = std::strncmp(image, "\x50\xed\x55\xba", 4) == 0;
  const bool is_cubin = std::strncmp(image, "\177ELF", 4) == 0;
  const int status = (is_shipped ? status_of_fat_binary
                      : is_cubin ? status_of_cubin
                                 : status_of_ptx)(image, capability);
  if (std::FILE* log = std::fopen(mock::setting("MOCK_LOADS", "").c_str(), "a")) {
    std::fprintf(log, "%s %d\n", is_shipped ? "shipped" : is_cubin ? "assembled" : "ptx", status);
    std::fclose(log);
  }
  return status;
}

}  // namespace rehearsal
