#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "catalog/catalog.hpp"

namespace gpuready::catalog {

/// The GPU that a person means: "gtx1050ti", "NVIDIA GeForce RTX 3060 Laptop GPU", "Radeon RX 580",
/// or a compute capability such as "8.6" or "sm_86". "none" gives no value. The error for an
/// unknown or ambiguous name lists near ones.
Result<std::optional<Gpu>> find_gpu(const Catalog& catalog, std::string_view typed);

/// No value for a vendor that makes no GPU of interest, such as a server's console adapter.
std::optional<Gpu> gpu_of_pci_id(std::uint16_t vendor, std::uint16_t device);

/// Each name in a list such as "Tesla M40,A100"; never none. In "T4, 16 GB" there is only one.
Strings gpus_named(std::string_view typed);

}  // namespace gpuready::catalog
