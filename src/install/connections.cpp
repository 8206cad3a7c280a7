#include "install/connections.hpp"

#include "install/kernel.hpp"
#include "install/module_file.hpp"
#include "model/stored.hpp"
#include "os/files.hpp"
#include "os/rights.hpp"

namespace gpuready::install {
namespace {

constexpr int connections_format = 1;

struct ConnectionRecord {
  std::string name;
  std::string prefix;
  Connections made;
};

std::string connections_folder(const store::Home& home) {
  return os::join_path(home.folder(), "connections");
}

std::string connections_file(const store::Home& home, const std::string& name) {
  return os::join_path(connections_folder(home), name + ".json");
}

Result<ConnectionRecord> load_connections(const std::string& file) {
  TRY_SET(const Value json, os::read_file(file).and_then(parse_json));
  TRY(check_stored_document(json, "connections", connections_format));
  return ConnectionRecord{
      json["name"].text(),
      json["prefix"].text(),
      {json["kernels"].texts(), json["links"].texts(), json["modules"].texts()}};
}

Result<> record_connection(const store::Home& home, const Target& target,
                           Strings Connections::*kind, const std::string& path) {
  const std::string file = connections_file(home, target.manifest.name);
  Connections made;
  if (os::exists(file)) {
    const auto record = load_connections(file);
    if (!record) return unusable_file(file, record.error());
    made = record->made;
  }
  if (has(made.*kind, path)) return {};
  (made.*kind).push_back(path);
  Value json = stored_document("connections", connections_format);
  json.add("name", target.manifest.name);
  json.add("prefix", target.prefix);
  json.add("kernels", made.kernels);
  json.add("links", made.links);
  json.add("modules", made.modules);
  return os::write_file(file, to_json_text(json));
}

std::vector<ConnectionRecord> records_about(const store::Home& home, const std::string& name,
                                            const std::string& prefix) {
  std::vector<ConnectionRecord> records;
  const std::string folder = connections_folder(home);
  for (const std::string& file : os::names_in(folder)) {
    const auto record = load_connections(os::join_path(folder, file));
    if (record && os::same_name(file, record->name + ".json") &&
        (os::same_name(record->name, name) || os::same_name(record->prefix, prefix))) {
      records.push_back(*record);
    }
  }
  return records;
}

Connections still_ours(const ConnectionRecord& record) {
  Connections ours = record.made;
  std::erase_if(ours.kernels,
                [&](const std::string& folder) { return !is_kernel_of(folder, record.prefix); });
  std::erase_if(ours.links, [&](const std::string& link) {
    // A link that leads nowhere is its own real path.
    const std::string end = os::real_path(link);
    return !os::is_link(link) || (end != link && !os::same_name(end, os::real_path(record.prefix)));
  });
  std::erase_if(ours.modules,
                [&](const std::string& file) { return !is_module_of(file, record.prefix); });
  return ours;
}

Result<> take_away(const store::Home& home, const ConnectionRecord& record) {
  const Connections ours = still_ours(record);
  for (const std::string& folder : ours.kernels) TRY(remove_kernel(folder));
  for (const std::string& link : ours.links) TRY(os::remove_tree(link));
  for (const std::string& file : ours.modules) TRY(os::remove_tree(file));
  return os::remove_tree(connections_file(home, record.name));
}

}  // namespace

Connections connections_of(const store::Home& home, const std::string& name,
                           const std::string& prefix) {
  Connections all;
  for (const ConnectionRecord& record : records_about(home, name, prefix)) {
    const Connections ours = still_ours(record);
    append(all.kernels, ours.kernels);
    append(all.links, ours.links);
    append(all.modules, ours.modules);
  }
  return all;
}

Result<> add_kernel(const store::Home& home, const Target& target, const std::string& folder) {
  TRY(record_connection(home, target, &Connections::kernels, folder));
  if (is_kernel_ready(folder, target)) return {};
  return write_kernel(folder, target);
}

Result<> add_link(const store::Home& home, const Target& target, const std::string& link) {
  TRY(record_connection(home, target, &Connections::links, link));
  return os::link_folder(target.prefix, link);
}

Result<> add_module(const store::Home& home, const Target& target, const std::string& file) {
  TRY(check_module_file(file, target.prefix));
  TRY(record_connection(home, target, &Connections::modules, file));
  if (is_module_of(file, target.prefix)) return {};
  const os::ReadableLike readable(os::nearest_existing(file));
  return os::write_file(file, module_text(target.prefix));
}

Result<> disconnect(const store::Home& home, const std::string& name, const std::string& prefix) {
  for (const ConnectionRecord& record : records_about(home, name, prefix))
    TRY(take_away(home, record));
  return {};
}

Result<> disconnect_predecessors(const store::Home& home, const Target& target) {
  const std::string& name = target.manifest.name;
  for (const ConnectionRecord& record : records_about(home, name, target.prefix)) {
    if (!os::same_name(record.name, name) || !os::same_name(record.prefix, target.prefix))
      TRY(take_away(home, record));
  }
  return {};
}

}  // namespace gpuready::install
