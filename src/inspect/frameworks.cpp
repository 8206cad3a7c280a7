#include "inspect/frameworks.hpp"

#include "binary/nvidia.hpp"
#include "inspect/library_file.hpp"
#include "inspect/reading.hpp"
#include "os/platform.hpp"

namespace gpuready::inspect {
namespace {

bool provides(const Package& package, Framework framework) {
  if (framework != Framework::tensorflow) return package.name == module_of(framework);
  return has(words("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-intel",
                   "tensorflow-cpu-aws", "tensorflow-aarch64", "tensorflow-rocm",
                   "tensorflow-directml", "intel-tensorflow", "nvidia-tensorflow", "tf-nightly",
                   "tf-nightly-cpu", "tf-nightly-gpu", "tf-nightly-intel"),
             package.name);
}

/// conda pairs versions its own way, so its record replaces the package's requirements. The record
/// lists every file too, and runs to megabytes: only its "depends" is parsed.
bool read_conda_record(const Python& python, FrameworkBuild& build) {
  const std::string name = std::string(words("tensorflow-base-", "pytorch-", "jaxlib-")
                                           .at(static_cast<std::size_t>(build.framework)));
  const Strings records = entries_starting(os::join_path(python.prefix, "conda-meta"),
                                           name + build.version.str() + "-");
  if (records.empty()) return false;
  const std::string text = os::start_of_file(records.front(), mebibyte / 8);
  const auto start = text.find('[', text.find("\"depends\""));
  if (start == std::string::npos) return true;
  build.requirements.clear();
  const Value depends =
      parse_json(text.substr(start, text.find(']', start) - start + 1)).value_or(Value());
  for (const std::string& spec : depends.texts()) {
    const auto parts = split(spec, ' ');
    std::string versions(parts.size() > 1 && !contains(parts[1], "|") ? parts[1] : "");
    if (!versions.empty() && is_digit(versions[0])) versions = "==" + versions;
    // conda has forms of its own, such as "1.2*", which limit nothing here.
    if (!Specifiers::parse(versions)) versions.clear();
    build.requirements.push_back({package_name(parts[0]), versions, {}});
  }
  return true;
}

}  // namespace

void read_metadata(const Python& python, const Package& package, FrameworkBuild& build) {
  const std::string folder = os::join_path(package.site, package.metadata);
  const std::string text = text_in(folder, "METADATA") + text_in(folder, "WHEEL");
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("Tag: ")) build.tags.emplace_back(trim(line.substr(5)));
    if (!line.starts_with("Requires-Dist:")) continue;
    const auto requirement = read_dependency(
        rest_of_line(line, ":"), {*python.version, os::platform().is_windows, python.architecture});
    if (requirement) build.requirements.push_back(*requirement);
  }
}

void read_capabilities(const std::string& library, FrameworkBuild& build) {
  const auto file = open_library(library);
  if (!file || !build.code.empty()) return;
  const binary::GpuCode found = binary::read_gpu_code(file->contents.gpu_code);
  build.code = found.binaries;
  build.ptx = found.ptx;
}

std::optional<Version> least_required(const FrameworkBuild& build, std::string_view start) {
  for (const Dependency& requirement : build.requirements) {
    if (!requirement.name.starts_with(start)) continue;
    for (const std::string_view clause : split(requirement.versions, ',')) {
      if (clause.starts_with(">=") || clause.starts_with("==") || clause.starts_with("~="))
        return Version::parse_start(replace_all(clause.substr(2), ".*", ""));
    }
  }
  return std::nullopt;
}

std::optional<Installed> read_framework(const catalog::Catalog& catalog, const Python& python,
                                        Framework framework) {
  const std::string module(module_of(framework));
  FrameworkBuild build;
  build.framework = framework;
  // Python takes the first folder that has the module's code, whatever the metadata says.
  const std::string* site = find_first(python.sites, [&](const std::string& folder) {
    return os::is_file(os::join_path(folder, module + "/__init__.py")) &&
           !has(python.shadows, os::join_path(folder, module));
  });
  if (site == nullptr) {
    const Package* package =
        find_first(python.packages, [&](const Package& p) { return provides(p, framework); });
    if (package == nullptr) return std::nullopt;
    site = &package->site;
    build.missing_file = os::join_path(*site, module + "/__init__.py");
  }
  build.site = *site;
  for (const Package& package : python.packages) {
    if (package.site == *site && provides(package, framework)) build.claimants.push_back(package);
  }

  // Where packages overlap, the last to be installed wrote this file.
  const auto on_disk = Version::parse_start(
      quoted_after(text_in(*site, "tensorflow/tools/pip_package/setup.py"), "\n_VERSION ="));
  const Package* owner = nullptr;
  for (const Package& package : build.claimants) {
    if (owner == nullptr || Version::parse_start(package.version) == on_disk) owner = &package;
  }
  build.package = owner != nullptr ? owner->name : module;
  build.version = Version::parse_start(owner != nullptr ? owner->version : "")
                      .value_or(on_disk.value_or(Version{0}))
                      .first(3);
  if (owner != nullptr) read_metadata(python, *owner, build);
  build.from_conda = os::is_within(*site, python.prefix) && read_conda_record(python, build);

  Installed installed = framework == Framework::tensorflow ? read_tensorflow(catalog, build)
                        : framework == Framework::pytorch  ? read_pytorch(build)
                                                           : read_jax(catalog, python, build);
  for (const std::string& file : installed.modules) {
    if (!os::is_taken(file) && installed.build.missing_file.empty())
      installed.build.missing_file = file;
  }
  return installed;
}

}  // namespace gpuready::inspect
