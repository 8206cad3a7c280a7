#include "inspect/saved_machine.hpp"

#include <set>

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "model/fleet_summary.hpp"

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

Result<Report> report_in(std::string_view bytes) {
  Result<Report> report = parse_json(bytes).and_then(report_from_json);
  if (report) return report;

  const std::string text = decode_text(bytes);
  // A named report, or an answer of the Ansible role, is more than its snapshot, and counts only
  // whole.
  if (contains(text, "\"trouble\":")) return report;
  if (contains(text, "\"more_findings\":")) {
    const std::size_t start = std::min(text.rfind('{', text.rfind("\"schema\"")), text.size());
    return parse_json(object_at_start(std::string_view(text).substr(start)))
        .and_then(report_from_json);
  }

  // A snapshot starts with {"gpuready": "snapshot". Of several, the last is the newest.
  constexpr int most_tries = 8;
  std::size_t at = text.size();
  for (int tries = 0; tries < most_tries && !report; ++tries) {
    at = text.rfind('{', text.rfind("\"snapshot\"", at));
    if (at == std::string::npos || !contains(std::string_view(text).substr(at), "\"snapshot\""))
      break;
    report =
        parse_json(object_at_start(std::string_view(text).substr(at))).and_then(report_from_json);
  }
  return report;
}

Result<ReportFiles> find_reports(const Strings& places) {
  ReportFiles found;
  std::set<std::string> seen;
  const auto take = [&](const std::string& file) {
    if (seen.insert(os::absolute_path(file)).second) found.files.push_back(file);
  };
  for (const std::string& place : places) {
    if (!os::exists(place)) TRY(os::read_file(place));
    if (!os::is_folder(place)) take(place);
    for (const std::string& name : os::is_folder(place) ? os::names_in(place) : Strings()) {
      const std::string file = os::join_path(place, name);
      if (name.starts_with('.') || has(words("desktop.ini", "thumbs.db"), lower(name))) continue;
      // A summary of an earlier run may lie among the reports.
      const bool is_report = has(words("json", "md", "txt"), split(lower(name), '.').back()) &&
                             !os::is_folder(file) && !os::is_device(file) &&
                             !contains(os::start_of_file(file, 100), summary_mark);
      is_report ? take(file) : found.passed_over.push_back(file);
    }
  }
  if (!found.files.empty()) return found;
  return bad_input(say("There is no report in {}.", listed(places)),
                   say("Make one on each machine with: gpuready report -o NAME.json"));
}

std::string host_by_file(const std::string& file) {
  const std::string name = os::file_name(file);
  return name.starts_with('.') ? name : name.substr(0, name.rfind('.'));
}

}  // namespace gpuready::inspect
