#include "inspect/driver_query.hpp"

#include "base/value.hpp"
#include "cuda/places.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"

namespace gpuready::inspect {
namespace {

constexpr const char* query_command = "--internal-query";
/// A server with eight GPUs and no persistence mode takes over ten seconds to start CUDA.
constexpr std::chrono::seconds time_limit(30);
/// A driver that hung under CUDA mostly hangs under NVML too.
constexpr std::chrono::seconds time_limit_after_hang(3);

Value to_json(const std::vector<cuda::Device>& devices) {
  Value json = Value::list();
  for (const cuda::Device& device : devices) {
    json.push(Value::object({{"name", device.name},
                             {"capability", device.capability},
                             {"memory", device.memory},
                             {"multiprocessors", device.multiprocessors},
                             {"free_memory", device.free_memory},
                             {"uuid", device.uuid},
                             {"vmm", device.vmm}}));
  }
  return json;
}

std::vector<cuda::Device> devices_from(const Value& json) {
  std::vector<cuda::Device> devices;
  for (const Value& device : json["devices"].items()) {
    devices.push_back(
        {device["name"].text(), device["capability"].version(), device["memory"].count()});
    devices.back().free_memory = device["free_memory"].count();
    devices.back().uuid = device["uuid"].text();
    devices.back().vmm = device["vmm"].flag();
    if (const auto count = device["multiprocessors"].integer())
      devices.back().multiprocessors = static_cast<int>(*count);
  }
  return devices;
}

Result<os::Outcome> ask(const char* library, const os::Environment& environment,
                        std::chrono::seconds limit) {
  return os::run(
      {{os::this_program(), query_command, library}, environment, cuda::safe_folder(), limit});
}

/// A driver may print too, so the answer is the last line that is JSON.
Value answer_in(const os::Outcome& outcome) {
  Value answer;
  for (const std::string_view line : split(outcome.output, '\n')) {
    if (line.starts_with('{')) answer = parse_json(line).value_or(answer);
  }
  return answer;
}

/// Gives how the process that asked ended.
Result<os::Exit> ask_cuda(const os::Environment& environment, DriverAnswers& answers) {
  TRY_SET(const os::Outcome outcome, ask("cuda", environment, time_limit));
  if (const Value json = answer_in(outcome); !json.is_null()) {
    answers.cuda = {json["cuda"].version(), static_cast<int>(json["status"].integer().value_or(0)),
                    json["status_name"].text(), devices_from(json)};
  } else if (!outcome.exit.succeeded()) {
    answers.death = say("the process that loaded it {}", outcome.exit.describe()).english();
  }
  return outcome.exit;
}

}  // namespace

Result<DriverAnswers> ask_driver(const os::Environment& environment) {
  DriverAnswers answers;
  TRY_SET(os::Exit exit, ask_cuda(environment, answers));
  const auto visible = environment.get("CUDA_VISIBLE_DEVICES");
  if (visible && answers.cuda && answers.cuda->devices.empty()) {
    os::Environment unhidden = environment;
    unhidden.unset("CUDA_VISIBLE_DEVICES");
    TRY_SET(exit, ask_cuda(unhidden, answers));
    if (answers.cuda && !answers.cuda->devices.empty()) answers.hidden_by = visible;
  }
  const bool hung = exit.kind == os::Exit::Kind::timed_out;
  TRY_SET(const os::Outcome outcome,
          ask("nvml", environment, hung ? time_limit_after_hang : time_limit));
  if (const Value json = answer_in(outcome); !json.is_null()) {
    answers.nvml = {json["version"].version(), devices_from(json), json["uuids"].texts()};
  }
  return answers;
}

Result<Strings> uuids_from_nvml(const os::Environment& environment) {
  TRY_SET(const os::Outcome outcome, ask("nvml", environment, time_limit));
  return answer_in(outcome)["uuids"].texts();
}

Result<Strings> uuids_from_cuda(const os::Environment& environment) {
  TRY_SET(const os::Outcome outcome, ask("cuda", environment, time_limit));
  Strings uuids;
  for (const cuda::Device& device : devices_from(answer_in(outcome))) uuids.push_back(device.uuid);
  return uuids;
}

std::optional<std::string> answer_driver_query(const Strings& arguments,
                                               const os::Environment& environment) {
  if (arguments.size() != 2 || arguments[0] != query_command) return std::nullopt;
  Value json;
  if (arguments[1] == "cuda") {
    if (const auto report = cuda::query_driver()) {
      json = Value::object({{"cuda", report->cuda},
                            {"status", report->status},
                            {"status_name", report->status_name},
                            {"devices", to_json(report->devices)}});
    }
  } else if (const auto report = cuda::query_nvml(environment)) {
    json = Value::object({{"version", report->driver_version},
                          {"uuids", report->uuids},
                          {"devices", to_json(report->devices)}});
  }
  return '\n' + to_json_text(json, false);
}

}  // namespace gpuready::inspect
