#include "inspect/saved_machine.hpp"

#include "base/encoding.hpp"
#include "model/stored.hpp"
#include "os/files.hpp"

namespace gpuready::inspect {
namespace {

/// The JSON object with which `text` starts, without the marks of a quotation between its values.
std::string object_at_start(std::string_view text) {
  std::string object;
  int depth = 0;
  bool in_string = false;
  bool is_escaped = false;
  for (const char c : text) {
    if (in_string || c != '>') object += c;
    if (std::exchange(is_escaped, false)) continue;
    is_escaped = in_string && c == '\\';
    if (c == '"') in_string = !in_string;
    if (!in_string && c == '{') ++depth;
    if (!in_string && c == '}' && --depth == 0) break;
  }
  return object;
}

}  // namespace

Result<Snapshot> snapshot_in(std::string_view bytes) {
  const auto machine_of = [](const Value& json) {
    return snapshot_from_json(json["machine"].is_null() ? json : json["machine"]);
  };
  Result<Snapshot> machine = parse_json(bytes).and_then(machine_of);
  if (machine) return machine;

  // A snapshot starts with {"gpuready": "snapshot". Of several, the last is the newest.
  const std::string text = decode_text(bytes);
  constexpr int most_tries = 8;
  std::size_t at = text.size();
  for (int tries = 0; tries < most_tries && !machine; ++tries) {
    at = text.rfind('{', text.rfind("\"snapshot\"", at));
    if (at == std::string::npos || !contains(std::string_view(text).substr(at), "\"snapshot\""))
      break;
    machine = parse_json(object_at_start(std::string_view(text).substr(at))).and_then(machine_of);
  }
  return machine;
}

Result<Snapshot> load_snapshot(const std::string& file) {
  TRY_SET(const std::string bytes, os::read_file(file));
  auto machine = snapshot_in(bytes);
  if (!machine) return unusable_file(file, machine.error());
  return machine;
}

}  // namespace gpuready::inspect
