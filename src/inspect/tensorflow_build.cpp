#include "cuda/places.hpp"
#include "cuda/targets.hpp"
#include "inspect/frameworks.hpp"
#include "inspect/library_file.hpp"
#include "inspect/machine.hpp"
#include "inspect/reading.hpp"

namespace gpuready::inspect {
namespace {

/// "11.2", or Windows' "64_112".
std::optional<Version> cuda_in(const std::string& text) {
  if (!text.starts_with("64_") || text.size() < 5) return Version::parse_start(text);
  return Version::parse(text.substr(3, text.size() - 4) + '.' + text.back());
}

/// From 2.3 build_info.py holds a dictionary, and before that assignments.
std::string setting_in(const std::string& info, const std::string& key) {
  const std::string value = quoted_after(info, key + "'");
  return !value.empty() ? value : quoted_after(info, key + "_number =");
}

void read_listed_capabilities(std::string_view list, FrameworkBuild& build) {
  const auto names = split(list.substr(0, list.find(']')), '\'');
  const cuda::Targets targets = cuda::targets_named(Strings(names.begin(), names.end()));
  build.code = targets.code;
  build.ptx = targets.ptx;
}

/// Code from an old protoc cannot run on protobuf 4; newer code names the oldest that it can.
std::string protobuf_demand(const std::string& generated) {
  if (const auto version = Version::parse(rest_of_line(generated, "# Protobuf Python Version:"));
      version && contains(generated, "runtime_version"))
    return ">=" + version->str();
  if (contains(generated, "import builder")) return ">=3.20";
  return contains(generated, "_descriptor.FileDescriptor(") ? "<4" : "";
}

void read_cuda_versions(const catalog::Catalog& catalog, const std::string& info,
                        const std::string& config, FrameworkBuild& build) {
  const catalog::Build* known = catalog.build_of(build.version, own_package_os());
  for (const auto& cuda :
       {cuda_in(quoted_after(config, "TF_CUDA_VERSION")), cuda_in(setting_in(info, "cuda_version")),
        least_required(build, "cudatoolkit"),
        known != nullptr ? std::optional(known->cuda) : std::nullopt}) {
    // 1.15 calls its CUDA 10.0 just "10".
    if (cuda && !build.cuda) build.cuda = Version{(*cuda)[0], (*cuda)[1]};
  }
  std::string major = quoted_after(config, "TF_CUDNN_VERSION");
  if (major.empty()) major = setting_in(info, "cudnn_version");
  build.cudnn = Version::parse_start(replace_all(major, "64_", ""));
  // The files give only the major version. A build of one's own may pair otherwise than the table.
  const bool is_official = known != nullptr && !build.from_conda && build.cuda == known->cuda;
  for (const auto& exact :
       {least_required(build, "cudnn"), is_official ? std::optional(known->cudnn) : std::nullopt,
        least_required(build, "nvidia-cudnn")}) {
    if (exact && (!build.cudnn || (build.cudnn->size() == 1 && exact->starts_with(*build.cudnn))))
      build.cudnn = exact->first(2);
  }
  if (build.code.empty() && is_official) {
    const catalog::GpuCode& code = *catalog.code_of(build.version, own_package_os());
    build.code = code.capabilities();
    build.ptx = code.modules.front().ptx;
    append(build.ptx, code.modules.front().exact_ptx);
  }
}

/// The header names each library's version, which serves for builds newer than the table.
Strings cuda_libraries(const catalog::Catalog& catalog, const FrameworkBuild& build,
                       const std::string& config, Os os) {
  Strings names = catalog.libraries_for(*build.cuda, build.cudnn.value_or(Version{0}), os);
  std::erase_if(names, [](const std::string& name) {
    return family_of(name) != Family::cuda || stem_of(name) == "nvjitlink";
  });
  if (names.empty() && os != Os::windows) {
    for (const auto& [name, key] :
         {std::pair("cudart", "CUDART"), std::pair("cublas", "CUBLAS"),
          std::pair("cublasLt", "CUBLAS"), std::pair("cufft", "CUFFT"),
          std::pair("cusolver", "CUSOLVER"), std::pair("cusparse", "CUSPARSE")}) {
      const std::string version = quoted_after(config, std::string("TF_") + key + "_VERSION");
      if (!version.empty()) names.push_back(std::string("lib") + name + ".so." + version);
    }
  }
  if (build.version >= catalog.curand_before)
    std::erase_if(names, [](const std::string& name) { return stem_of(name) == "curand"; });
  if (build.cudnn) names.push_back(cuda::library_file("cudnn", build.cudnn->first(1).str()));
  return names;
}

}  // namespace

Installed read_tensorflow(const catalog::Catalog& catalog, FrameworkBuild build) {
  const Os os = own_package_os();
  // 1.15 to 2.1 keep everything but __init__.py in tensorflow_core.
  const bool has_core =
      build.version < Version{2, 2} && os::is_folder(os::join_path(build.site, "tensorflow_core"));
  const std::string root = os::join_path(build.site, has_core ? "tensorflow_core" : "tensorflow");
  const std::string module =
      os::join_path(root, os == Os::windows ? "python/_pywrap_tensorflow_internal.pyd"
                                            : "python/_pywrap_tensorflow_internal.so");
  const std::string info = text_in(root, "python/platform/build_info.py");
  std::string config;
  for (const char* folder : {"external/local_config_cuda/cuda/cuda", "third_party/gpus/cuda"}) {
    if (config.empty()) config = text_in(root, std::string("include/") + folder + "/cuda_config.h");
  }
  build.protobuf = protobuf_demand(text_in(root, "core/framework/tensor_shape_pb2.py"));
  if (const std::string_view flag = rest_of_line(info, "is_cuda_build").substr(0, 9);
      !flag.empty()) {
    build.gpu = contains(flag, "True");
  } else if (!build.claimants.empty() && build.version < Version{1, 4}) {
    build.gpu = build.package == "tensorflow-gpu";
  }
  if (const auto file = os == Os::windows ? open_library(module) : std::nullopt)
    build.vc_runtime = file->contents.linker_version;

  Installed installed{{}, {module}, {}, {}, {}, quoted_after(config, "TF_CUDA_TOOLKIT_PATH")};
  if (build.gpu == true) {
    read_listed_capabilities(rest_of_line(info, "cuda_compute_capabilities'"), build);
    read_cuda_versions(catalog, info, config, build);
    for (const std::string& file : {module, os::join_path(root, "libtensorflow_cc.so.2")})
      read_capabilities(file, build);
    // Before 1.14 the libraries are linked, and Windows' self check asks for the others.
    const Need need =
        build.version < Version{1, 14} && os == Os::windows ? Need::import : Need::listing;
    installed.opener = "libtensorflow_framework.so";
    installed.requests = {{cuda::driver_file(), need}};
    if (build.cuda) {
      for (const std::string& name : cuda_libraries(catalog, build, config, os))
        installed.requests.push_back({name, need});
    }
    if (contains(rest_of_line(info, "is_tensorrt_build").substr(0, 9), "True") && os != Os::windows)
      installed.requests.push_back({build.version < Version{2, 4}    ? "libnvinfer.so.6"
                                    : build.version < Version{2, 12} ? "libnvinfer.so.7"
                                                                     : "libnvinfer.so.8",
                                    Need::optional});
  }
  installed.build = std::move(build);
  return installed;
}

}  // namespace gpuready::inspect
