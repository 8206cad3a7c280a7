#include "model/report.hpp"

#include <fmt/chrono.h>

namespace gpuready {

void add_to_json(const Report& report, Value& json) {
  // These come first, so that a file that is cut after its snapshot still shows that it had them.
  if (!report.host.empty()) {
    json.add("host", report.host);
    json.add("time", report.time);
    json.add("more_findings", to_json(report.more_findings));
    Value proof;
    if (report.proof) add_to_json(*report.proof, proof = Value::object());
    json.add("proof", proof);
  }
  json.add("machine", to_json(report.machine));
}

Result<Report> report_from_json(const Value& json) {
  TRY_SET(Snapshot machine, snapshot_from_json(json["machine"].is_null() ? json : json["machine"]));
  return Report{json["host"].text(), json["time"].text(), std::move(machine),
                findings_from_json(json["more_findings"]), proof_from_json(json["proof"])};
}

std::string utc_text(std::chrono::system_clock::time_point moment) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(moment)));
}

}  // namespace gpuready
