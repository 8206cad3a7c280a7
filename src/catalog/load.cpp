// The tables are part of the program and the tests read every row. So a field that does not parse
// is a fault in the program, and `value()` throws.

#include <stdexcept>

#include "base/resource.hpp"
#include "catalog/catalog.hpp"

namespace gpuready::catalog {
namespace {

Value table(std::string_view name) { return parse_toml(resource(name)).value(); }
Version version(const Value& field) { return field.version().value(); }
VersionRange range(const Value& field) { return VersionRange::parse(field.text()).value(); }
std::uint64_t bytes(const Value& mib) { return mib.count().value_or(0) * mebibyte; }
CapabilityRange gpus(const Value& row) { return {version(row["lowest"]), version(row["highest"])}; }
DriverVersions driver(const Value& row) { return {version(row["linux"]), version(row["windows"])}; }

std::vector<Os> systems(const Value& row) {
  std::vector<Os> result;
  for (const Value& name : row["os"].items()) result.push_back(named<Os>(name.text()).value());
  return result;
}

void read_wheels(const Value& file, Catalog& catalog) {
  for (const Value& group : file["wheels"].items()) {
    for (const Value& release : group["releases"].items()) {
      const auto& field = release.items();
      Wheel wheel{group["package"].text(),
                  version(field.at(0)),
                  named<WheelPlatform>(group["platform"].text()).value(),
                  {},
                  field.at(2).version(),
                  bytes(field.at(3)),
                  bytes(field.at(4)),
                  {},
                  {}};
      for (const std::string_view python : split(field.at(1).text(), ' ')) {
        wheel.pythons.push_back(Version::parse(python).value());
      }
      catalog.wheels.push_back(std::move(wheel));
    }
  }
  // Within a release, tensorflow-cpu and tensorflow-gpu come before the general package.
  std::stable_sort(catalog.wheels.begin(), catalog.wheels.end(),
                   [](const Wheel& a, const Wheel& b) {
                     return a.version != b.version ? a.version > b.version : a.package > b.package;
                   });
}

void read_tensorflow(const Value& file, Catalog& catalog) {
  catalog.avx_from = version(file["avx_from"]);
  catalog.binary_only = file["binary_only"].texts();
  catalog.overhead_download = bytes(file["overhead"]["download"]);
  catalog.overhead_disk = bytes(file["overhead"]["disk"]);
  for (const Value& row : file["build"].items()) {
    catalog.builds.push_back({range(row["tensorflow"]), systems(row), version(row["cuda"]),
                              version(row["cudnn"]), row["fails_from"].version(),
                              row["fails_on"].versions()});
  }
  const Value& needs = file["needs"];
  catalog.needs = {.nvml = range(needs["nvml"]),
                   .vmm = range(needs["vmm"]),
                   .memory_growth = range(needs["memory_growth"]["tensorflow"]),
                   .memory_growth_on = version(needs["memory_growth"]["capability"]),
                   .bad_ptxas_from = version(needs["bad_ptxas"]["from"]),
                   .bad_ptxas_before = version(needs["bad_ptxas"]["before"]),
                   .bad_ptxas_on = version(needs["bad_ptxas"]["capability"])};
  catalog.imported = file["imported"].texts();
  catalog.exact_cudnn_before = version(file["exact_cudnn_before"]);
  catalog.curand_before = version(file["curand_before"]);
  for (const Value& row : file["breaks"].items()) {
    catalog.breaks.push_back({range(row["tensorflow"]), row["package"].text(), row["works"].text(),
                              row["stops"].text() == "saving"});
  }
  for (const Value& row : file["pins"].items()) {
    catalog.pins.push_back(
        {range(row["tensorflow"]), row["add"].texts(),
         row["needed"].is_null() ? std::nullopt : std::optional(row["needed"].text())});
  }
}

void read_stacks(const Value& file, Catalog& catalog) {
  for (const Value& row : file["stack"].items()) {
    catalog.stacks.push_back({range(row["tensorflow"]), systems(row),
                              named<Route>(row["route"].text()).value(), version(row["cuda"]),
                              version(row["cudnn"]), row["glibc"].version(), row["conda"].texts(),
                              row["pip"].texts(), bytes(row["download"]), bytes(row["disk"])});
  }
}

void read_cuda(const Value& file, Catalog& catalog) {
  catalog.toolkit_pages = file["pages"];
  for (const Value& row : file["toolkits"].items()) {
    catalog.toolkits.push_back(
        {version(row["cuda"]), driver(row), gpus(row), row["ptx"].version()});
  }
  for (const Value& row : file["libraries"].items()) {
    catalog.libraries.push_back({range(row["cuda"]), row["linux"].texts(), row["windows"].texts()});
  }
}

GpuModule read_module(const std::vector<Value>& fields, const Catalog& catalog) {
  GpuModule module;
  for (const std::string_view target : split(fields.at(0).text(), ' ')) {
    if (!target.empty()) module.code.push_back(Version::parse(target).value());
  }
  if (fields.at(1).text().empty()) return module;
  for (const std::string_view target : split(fields.at(1).text(), ' ')) {
    auto& list = is_digit(target.back()) ? module.ptx : module.exact_ptx;
    list.push_back(Version::parse_start(target).value());
  }
  const Version ptx = version(fields.at(2));
  const CudaRelease* first =
      find_first(catalog.toolkits, [&](const CudaRelease& row) { return row.ptx >= ptx; });
  if (first == nullptr) throw std::out_of_range("cuda.toml has no toolkit for PTX " + ptx.str());
  module.ptx_cuda = first->cuda;
  return module;
}

void read_gpu_code(const Value& file, Catalog& catalog) {
  for (const Value& row : file["code"].items()) {
    GpuCode code;
    for (const Value& module : row["modules"].items())
      code.modules.push_back(read_module(module.items(), catalog));
    catalog.gpu_code.push_back(
        {named<Os>(row["os"].text()).value(), row["tensorflow"].versions(), code});
  }
}

void read_cudnn(const Value& file, Catalog& catalog) {
  catalog.zlibwapi = range(file["zlibwapi"]);
  for (const Value& row : file["cudnn"].items()) {
    catalog.cudnn.push_back({range(row["versions"]), gpus(row), row["parts"].texts()});
  }
}

void read_drivers(const Value& file, Catalog& catalog) {
  catalog.driver_page = file["page"].text();
  for (const Value& row : file["minor_compatibility"].items()) {
    catalog.minor_compatibility.push_back({version(row["cuda"]), driver(row)});
  }
  const Value& wsl = file["wsl"];
  catalog.wsl = {version(wsl["driver"]), version(wsl["cuda"]), version(wsl["capability"]),
                 static_cast<int>(wsl["windows_build"].integer().value())};
}

void read_gpus(const Value& file, Catalog& catalog) {
  catalog.arm_models = file["arm_models"].texts();
  for (const Value& row : file["family"].items()) {
    catalog.families.push_back({row["architecture"].text(), version(row["capability"]),
                                version(row["first_cuda"]), row["last_driver"].version(),
                                row["last_windows_laptop_driver"].version(),
                                row["models"].texts()});
  }
}

Catalog read_all() {
  Catalog catalog;
  read_wheels(table("wheels.toml"), catalog);
  read_tensorflow(table("tensorflow.toml"), catalog);
  read_stacks(table("stacks.toml"), catalog);
  read_cuda(table("cuda.toml"), catalog);
  read_gpu_code(table("gpu_code.toml"), catalog);
  read_cudnn(table("cudnn.toml"), catalog);
  read_drivers(table("drivers.toml"), catalog);
  read_gpus(table("gpus.toml"), catalog);
  return catalog;
}

}  // namespace

const Catalog& embedded() {
  static const Catalog catalog = read_all();
  return catalog;
}

}  // namespace gpuready::catalog
