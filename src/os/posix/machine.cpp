#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "os/files.hpp"
#include "os/posix/linux_files.hpp"

namespace gpuready::os {
namespace {

std::string text_of(const std::string& folder, std::string_view file) {
  return std::string(trim(read_file(join_path(folder, file)).value_or("")));
}

/// What follows `key` on the first line that starts with it.
std::optional<std::string_view> line_after(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

std::vector<PciDisplay> read_displays(const std::string& devices) {
  constexpr std::uint64_t display_class = 3;
  std::vector<PciDisplay> displays;
  for (const std::string& address : names_in(devices)) {
    const auto number = [&](std::string_view file) {
      return parse_number(replace_all(text_of(join_path(devices, address), file), "0x", ""), 16)
          .value_or(0);
    };
    if (number("class") >> 16U != display_class) continue;
    displays.push_back({static_cast<std::uint16_t>(number("vendor")),
                        static_cast<std::uint16_t>(number("device"))});
  }
  return displays;
}

bool in_container(const std::string& root) {
  for (const char* mark : {".dockerenv", "run/.containerenv", ".singularity.d"}) {
    if (exists(join_path(root, mark))) return true;
  }
  const std::string groups = text_of(root, "proc/1/cgroup");
  return contains(groups, "/docker") || contains(groups, "/kubepods") || contains(groups, "/lxc");
}

}  // namespace

MachineFacts internal::read_linux_files(const std::string& root) {
  MachineFacts facts;
  const std::string release = text_of(root, "etc/os-release");
  facts.name = replace_all(line_after(release, "PRETTY_NAME=").value_or("Linux"), "\"", "");
  const std::string processors = text_of(root, "proc/cpuinfo");
  if (const auto flags = line_after(processors, "flags"))
    facts.avx = has(split(*flags, ' '), "avx");
  // WSL 1 calls itself "4.4.0-19041-Microsoft", WSL 2 "5.15.167.4-microsoft-standard-WSL2".
  // A kernel that the user built has neither name, but still has the GPU device.
  const std::string kernel = text_of(root, "proc/sys/kernel/osrelease");
  if (contains(kernel, "microsoft") || exists(join_path(root, "dev/dxg"))) {
    facts.wsl_version = 2;
  } else if (kernel.ends_with("-Microsoft")) {
    facts.wsl_version = 1;
  }
  facts.container = in_container(root);
  facts.kernel_driver = Version::parse(text_of(root, "sys/module/nvidia/version"));
  for (const std::string module : {"nvidia", "nvidia_uvm", "nouveau", "nova_core"}) {
    if (exists(join_path(root, "sys/module/" + module))) facts.kernel_modules.push_back(module);
  }
  for (const std::string device : {"nvidiactl", "nvidia-uvm", "dxg"}) {
    const std::string path = join_path(root, "dev/" + device);
    if (exists(path)) facts.devices.push_back(device);
    if (is_denied(path)) facts.denied_devices.push_back(device);
  }
  // Four bytes of attributes, then the value.
  const std::string secure_boot =
      read_file(
          join_path(root,
                    "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"))
          .value_or("");
  if (secure_boot.size() == 5) facts.secure_boot = secure_boot.back() == 1;
  facts.displays = read_displays(join_path(root, "sys/bus/pci/devices"));
  return facts;
}

std::string host_name() {
  utsname system{};
  return uname(&system) == 0 ? system.nodename : "";
}

std::string user_name() {
  const passwd* account = getpwuid(geteuid());
  return account != nullptr ? account->pw_name : "";
}

MachineFacts read_machine() {
  MachineFacts facts = internal::read_linux_files("/");
  if (utsname system{}; uname(&system) == 0) facts.architecture = system.machine;
  std::array<char, 64> library{};
  confstr(_CS_GNU_LIBC_VERSION, library.data(), library.size());
  facts.glibc = Version::parse(split(library.data(), ' ').back());
  return facts;
}

}  // namespace gpuready::os
