#include "os/machine.hpp"

#include <array>

#include "os/files.hpp"
#include "os/library.hpp"
#include "os/windows/win32.hpp"

#include <setupapi.h>

namespace gpuready::os {
namespace {

/// Unlike GetVersionEx, RtlGetVersion does not lie to programs that have no manifest.
void read_version(MachineFacts& facts) {
  constexpr DWORD first_windows_11 = 22000;
  facts.name = "Windows";
  const auto ntdll = Library::open("ntdll.dll");
  auto* const get_version =
      ntdll ? ntdll->function<LONG(OSVERSIONINFOW*)>("RtlGetVersion") : nullptr;
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  if (get_version == nullptr || get_version(&version) != 0) return;
  facts.windows_build = static_cast<int>(version.dwBuildNumber);
  if (version.dwMajorVersion == 10) {
    facts.name += version.dwBuildNumber >= first_windows_11 ? " 11" : " 10";
  }
}

/// It asks whether Windows saves the AVX registers, which needs both the CPU and the system.
bool has_avx() {
  constexpr DWORD64 avx_state = 4;
  return (GetEnabledXStateFeatures() & avx_state) != 0;
}

std::optional<Version> read_vc_runtime() {
  std::wstring folder(MAX_PATH, 0);
  folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
  const std::wstring file = folder + L"\\msvcp140.dll";
  std::vector<char> resource(GetFileVersionInfoSizeW(file.c_str(), nullptr));
  void* found = nullptr;
  UINT size = 0;
  if (resource.empty() ||
      !GetFileVersionInfoW(file.c_str(), 0, static_cast<DWORD>(resource.size()), resource.data()) ||
      !VerQueryValueW(resource.data(), L"\\", &found, &size) || size < sizeof(VS_FIXEDFILEINFO)) {
    return std::nullopt;
  }
  const auto* const info = static_cast<const VS_FIXEDFILEINFO*>(found);
  return Version{HIWORD(info->dwFileVersionMS), LOWORD(info->dwFileVersionMS),
                 HIWORD(info->dwFileVersionLS)};
}

std::uint16_t number_after(std::string_view ids, std::string_view key, std::size_t digits) {
  const auto at = ids.find(key);
  if (at == std::string_view::npos) return 0;
  return static_cast<std::uint16_t>(
      parse_number(ids.substr(at + key.size(), digits), 16).value_or(0));
}

/// A GPU without a driver is in no device class, so this goes by the PCI class in the hardware
/// ids: "PCI\VEN_10DE&DEV_1C8D&CC_0302".
std::vector<PciDisplay> read_displays() {
  constexpr std::uint16_t display_class = 3;
  std::vector<PciDisplay> displays;
  HDEVINFO devices =
      SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT);
  if (devices == INVALID_HANDLE_VALUE) return displays;
  SP_DEVINFO_DATA device{};
  device.cbSize = sizeof device;
  for (DWORD index = 0; SetupDiEnumDeviceInfo(devices, index, &device); ++index) {
    std::array<wchar_t, 1024> list{};
    SetupDiGetDeviceRegistryPropertyW(devices, &device, SPDRP_HARDWAREID, nullptr,
                                      reinterpret_cast<BYTE*>(list.data()), sizeof list, nullptr);
    const std::string ids = lower(internal::narrow({list.data(), list.size()}));
    if (number_after(ids, "&cc_", 2) != display_class) continue;
    displays.push_back({number_after(ids, "ven_", 4), number_after(ids, "&dev_", 4)});
  }
  SetupDiDestroyDeviceInfoList(devices);
  return displays;
}

}  // namespace

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  return GetComputerNameW(name.data(), &size) ? internal::narrow(name.data()) : "";
}

std::string user_name() {
  std::array<wchar_t, 257> name{};
  auto size = static_cast<DWORD>(name.size());
  return GetUserNameW(name.data(), &size) ? internal::narrow(name.data()) : "";
}

MachineFacts read_machine() {
  MachineFacts facts;
  read_version(facts);
  // On an Arm computer this program, Python and TensorFlow all run as emulated x86-64.
  facts.architecture = "x86_64";
  facts.avx = has_avx();
  facts.vc_runtime = read_vc_runtime();
  facts.displays = read_displays();
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  if (GlobalMemoryStatusEx(&memory)) facts.free_commit = memory.ullAvailPageFile;
  return facts;
}

}  // namespace gpuready::os
