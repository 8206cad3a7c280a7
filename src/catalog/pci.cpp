#include "base/resource.hpp"
#include "catalog/gpu_names.hpp"

namespace gpuready::catalog {

std::optional<Gpu> gpu_of_pci_id(std::uint16_t vendor, std::uint16_t device) {
  constexpr std::uint16_t nvidia = 0x10DE;
  constexpr std::uint16_t amd = 0x1002;
  constexpr std::uint16_t intel = 0x8086;
  if (vendor == amd) return Gpu{Vendor::amd, "AMD graphics", {}, {}};
  if (vendor == intel) return Gpu{Vendor::intel, "Intel graphics", {}, {}};
  if (vendor != nvidia) return std::nullopt;

  static const Value table = parse_toml(resource("pci.toml")).value();
  const std::string id = lower(hex(device, 4));
  for (const Value& family : table["family"].items()) {
    for (const Value& row : family["devices"].items()) {
      if (!row.text().starts_with(id)) continue;
      return Gpu{
          Vendor::nvidia, row.text().substr(id.size() + 1), family["capability"].version(), {}};
    }
  }
  Gpu gpu{Vendor::nvidia, "NVIDIA GPU (PCI id 10de:" + id + ")", {}, {}};
  if (contains(table["before_fermi"].text(), id)) gpu.capability = Version{1, 0};
  return gpu;
}

}  // namespace gpuready::catalog
