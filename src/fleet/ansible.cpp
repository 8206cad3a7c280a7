#include "fleet/ansible.hpp"

#include <set>

#include "base/resource.hpp"
#include "model/stored.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"

namespace gpuready::fleet {
namespace {

using namespace std::chrono_literals;

constexpr int answer_format = 1;
/// Ansible's own default of 5 would let a few slow hosts hold up the rest.
constexpr std::size_t hosts_at_once = 50;

Result<os::Command> ansible_command(const char* name, const AnsibleWishes& wishes,
                                    const os::Environment& environment) {
  const auto program = os::find_program(name, environment);
  if (!program) {
    return bad_input(say("Ansible's {} is not on PATH.", name),
                     os::platform().is_windows
                         ? say("Ansible runs on Linux. For Windows machines, collect their reports "
                               "and give the folder to: gpuready doctor --from")
                         : say("Install the package ansible-core."));
  }
  // A name with a comma would be taken for a list of hosts, if there were no such file.
  if (!os::exists(wishes.inventory))
    return bad_input(say("There is no inventory {}.", wishes.inventory));
  os::Command command{{*program, "--inventory=" + os::absolute_path(wishes.inventory)},
                      environment,
                      {},
                      120s,
                      true};
  if (!wishes.limit.empty()) command.arguments.push_back("--limit=" + wishes.limit);
  command.environment.set("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true");
  command.environment.set("ANSIBLE_FORCE_COLOR", "false");
  return command;
}

/// Ansible would take "{{" in a plain text for a template.
Value literal(const std::string& text) { return Value::object({{"__ansible_unsafe", text}}); }

Value literals(const Strings& texts) {
  Value list = Value::list();
  for (const std::string& text : texts) list.push(literal(text));
  return list;
}

Value variables_for(const RoleWork& work, const std::string& reports) {
  return Value::object({{"gpuready_action", work.action},
                        {"gpuready_program", literal(os::this_program())},
                        {"gpuready_report_arguments", literals(work.report_arguments)},
                        {"gpuready_setup_arguments", literals(work.setup_arguments)},
                        {"gpuready_bundle", literal(work.bundle)},
                        {"gpuready_lock", literal(work.lock)},
                        {"gpuready_time_limit", work.time_limit.count()},
                        {"gpuready_reports", literal(reports)},
                        {"gpuready_fails", false}});
}

/// Adds what `setup --json` printed on the host.
void add_setup(const Value& setup, Answer& answer) {
  answer.is_changed = !setup["actions"].items().empty();
  if (auto proof = proof_from_json(setup)) answer.report->proof = std::move(proof);
  Message reason;
  const Value& error = setup["error"];
  if (!error.is_null()) {
    reason = say("{} {}", error["message"].text(), error["hint"].text());
  } else if (setup["plan"].is_null()) {
    reason = say("No plan fits. {}", join(setup["reasons"].texts(), " "));
  }
  // A driver that does not start is the cause by itself.
  const Snapshot& machine = answer.report->machine;
  if (reason.empty() || (error.is_null() && main_gpu(machine) != nullptr &&
                         machine.driver.state != DriverState::working))
    return;
  const std::string output = last_lines(error["output"].text(), 4);
  answer.findings.push_back(finding_of("setup-failed", Severity::error, answer.host, reason,
                                       output.empty() ? Strings() : Strings{output}));
}

Answer answer_without_report(const std::string& host, const Value& trouble) {
  const std::string& kind = trouble["kind"].text();
  const std::string said = last_lines(trouble["message"].text(), 4);
  if (kind == "unreachable")
    return no_answer(host, "machine-down", say("Ansible cannot reach it."), {said});
  // Older releases of Ansible tell a time-out only by these words.
  if (contains(said, "failed to execute in the expected time frame") || kind == "slow")
    return no_answer(host, "machine-slow", say("Its job did not finish in time."));
  if (kind != "skipped")
    return no_answer(host, "machine-not-checked", say("No report came back."), {said});
  Answer skipped = no_answer(host, "machine-skipped",
                             say("gpuready is not there yet, and check mode copies nothing."));
  skipped.is_changed = true;
  return skipped;
}

/// Why Ansible could not save that host's answer on this machine, or else all that it printed.
std::string complaint_about(const std::string& host, const std::string& transcript) {
  const std::size_t at = transcript.rfind("fatal: [" + host + " ->");
  return at == std::string::npos ? transcript
                                 : transcript.substr(at, transcript.find('\n', at) - at);
}

}  // namespace

Result<std::string> write_role(const std::string& folder) {
  std::string role = os::join_path(folder, "gpuready");
  for (const bool writes : {false, true}) {
    for (const std::string part : {"defaults", "tasks"}) {
      const std::string file = os::join_path(role, part + "/main.yml");
      const std::string_view text = resource(part + ".yml");
      if (os::is_taken(file) && os::start_of_file(file) != text) {
        return bad_input(say("{} exists, and is not as gpuready wrote it.", file),
                         say("Nothing was changed. Give a new or an empty folder."));
      }
      if (writes) TRY(os::write_file(file, text));
    }
  }
  return role;
}

Result<Strings> hosts_in(const AnsibleWishes& wishes, const os::Environment& environment) {
  TRY_SET(os::Command command, ansible_command("ansible", wishes, environment));
  append(command.arguments, {"--list-hosts", "all"});
  TRY_SET(const os::Outcome outcome, os::run(command));
  if (!outcome.exit.succeeded()) {
    return fail(Error{Error::Kind::bad_input,
                      say("Ansible cannot use the inventory {}.", wishes.inventory),
                      {},
                      last_lines(outcome.transcript, 8)});
  }
  Strings hosts;
  for (const std::string_view line : split(outcome.output, '\n')) {
    if (line.starts_with("    ")) hosts.emplace_back(line.substr(4));
  }
  if (hosts.empty()) return bad_input(say("The inventory {} has no hosts.", wishes.inventory));
  return hosts;
}

Result<> run_role(const AnsibleWishes& wishes, const Strings& hosts, const RoleWork& work,
                  const os::Environment& environment, Progress& progress,
                  const std::function<void(const Answer&)>& on_answer) {
  TRY_SET(os::Command command, ansible_command("ansible-playbook", wishes, environment));
  TRY_SET(const auto folder, os::TemporaryFolder::make(os::system_temporary_folder()));
  const std::string playbook = os::join_path(folder.path(), "playbook.yml");
  const std::string variables = os::join_path(folder.path(), "variables.json");
  const std::string reports = os::join_path(folder.path(), "reports");
  TRY(write_role(os::join_path(folder.path(), "roles")));
  TRY(os::write_file(playbook, resource("playbook.yml")));
  TRY(os::write_file(variables, to_json_text(variables_for(work, reports))));
  append(command.arguments, {"--extra-vars=@" + variables, playbook});
  if (wishes.only_checks) command.arguments.emplace_back("--check");
  const std::size_t at_once = std::max<std::size_t>(
      parse_number(environment.text("ANSIBLE_FORKS")).value_or(hosts_at_once), 1);
  command.arguments.push_back("--forks=" + std::to_string(at_once));
  // Each task of the role has the time limit for itself. This is for an Ansible that hangs.
  const auto rounds = static_cast<int>((hosts.size() + at_once - 1) / at_once);
  command.time_limit = rounds * (3 * work.time_limit + 120s);

  Strings waiting = hosts;
  std::set<std::string> seen;
  const auto collect = [&] {
    for (const std::string& name : os::names_in(reports)) {
      if (name.starts_with('.') || seen.contains(name)) continue;
      const auto json = os::read_file(os::join_path(reports, name)).and_then(parse_json);
      const auto answer = json ? answer_of_role(*json) : std::nullopt;
      if (!answer || std::erase(waiting, answer->host) == 0) continue;
      seen.insert(name);
      on_answer(*answer);
      show_waiting(waiting, hosts.size(), progress);
    }
    progress.tick(1 - static_cast<double>(waiting.size()) / static_cast<double>(hosts.size()));
  };
  show_waiting(waiting, hosts.size(), progress);
  os::Outcome outcome;
  TRY(os::run_remote_work(
      {command}, 1, {[&](std::size_t, const os::Outcome& ended) { outcome = ended; }, collect}));
  collect();
  const bool is_late = outcome.exit.kind == os::Exit::Kind::timed_out;
  for (const std::string& host : waiting) {
    const Value trouble = Value::object({{"kind", is_late ? "slow" : "failed"},
                                         {"message", complaint_about(host, outcome.transcript)}});
    on_answer(answer_without_report(host, trouble));
  }
  return {};
}

std::optional<Answer> answer_of_role(const Value& json) {
  if (!check_stored_document(json, "answer", answer_format)) return std::nullopt;
  const std::string& host = json["host"].text();
  if (!json["trouble"]["kind"].text().empty()) return answer_without_report(host, json["trouble"]);
  Answer answer = answer_in(host, json["report"], json["errors"].text());
  if (answer.report && !json["setup"].keys().empty()) add_setup(json["setup"], answer);
  return answer;
}

}  // namespace gpuready::fleet
