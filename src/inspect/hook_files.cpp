#include "inspect/hook_files.hpp"

#include "base/value.hpp"
#include "model/own_files.hpp"
#include "model/record.hpp"
#include "os/files.hpp"

namespace gpuready::inspect {
namespace {

Value json_in(const std::string& folder, std::string_view file) {
  const std::string text = os::start_of_file(os::join_path(folder, file));
  return text.empty() ? Value() : parse_json(text).value_or(Value());
}

bool has_hook(const std::string& site) {
  return os::is_file(os::join_path(site, own_files::hook_starter)) &&
         os::is_file(os::join_path(site, own_files::hook));
}

}  // namespace

OwnEnvironment read_own_environment(const std::string& prefix) {
  const Value manifest = json_in(prefix, own_files::manifest);
  OwnEnvironment own{!manifest.is_null(),
                     manifest["state"].text() == "incomplete",
                     manifest["plan"]["route"].text() == "cpu",
                     {},
                     manifest["plan"]["memory_growth"].flag() == true};
  for (const std::string& path : manifest["libraries"].texts())
    own.libraries.push_back(os::resolve_path(prefix, path));
  return own;
}

Mend read_mend(const std::string& site) {
  Mend mend;
  if (has_hook(site)) record::read(json_in(site, Mend::file_name)["mend"], mend);
  return mend;
}

HookEffect effect_of_hook(const Python& python, Framework framework) {
  const std::string* site = find_first(python.startup_sites, has_hook);
  if (site == nullptr) return {};
  const Mend mend = read_mend(*site);
  HookEffect effect{mend.libraries_for(framework), mend.xla_folder, mend.memory_growth};
  if (python.kind == PythonKind::gpuready && framework == Framework::tensorflow) {
    const OwnEnvironment own = read_own_environment(python.prefix);
    append(effect.libraries, own.libraries);
    effect.memory_growth |= own.memory_growth;
    const std::string folder = os::join_path(python.prefix, ".gpuready/cuda");
    if (effect.xla_folder.empty() && os::is_folder(folder)) effect.xla_folder = folder;
  }
  return effect;
}

}  // namespace gpuready::inspect
