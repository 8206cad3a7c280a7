#include "wsl/relay.hpp"

#include "base/language.hpp"
#include "os/files.hpp"

namespace gpuready::wsl {
namespace {

Value replacing(const Value& object, std::string_view key, const Value& member) {
  Value copy = Value::object();
  for (const std::string& one : object.keys()) copy.add(one, one == key ? member : object[one]);
  if (!has(object.keys(), key)) copy.add(key, member);
  return copy;
}

Value with_wsl_route(const Value& plan) {
  return plan.is_null() ? plan : replacing(plan, "route", name_of(Route::wsl));
}

Value findings_from_windows(const Value& findings, const Guest& guest) {
  Value all = Value::list();
  for (const Value& finding : findings.items()) {
    Value commands = Value::list();
    for (const Value& command : finding["fix"]["commands"].items())
      commands.push(guest.command(command.texts()));
    all.push(replacing(finding, "fix", replacing(finding["fix"], "commands", commands)));
  }
  return all;
}

/// A plan for the CPU is left out: it has no need of WSL.
Value alternatives_from_windows(const Value& alternatives, const Guest& guest) {
  Value all = Value::list();
  for (const Value& other : alternatives.items()) {
    if (other["plan"]["device"].text() != name_of(Device::gpu)) continue;
    Strings arguments = other["arguments"].texts();
    append(arguments, {"--distribution", guest.name});
    all.push(
        replacing(replacing(other, "plan", with_wsl_route(other["plan"])), "arguments", arguments));
  }
  return all;
}

Value environment_from_windows(Value environment, const Guest& guest) {
  environment.add("distribution", guest.name);
  environment.add("command", guest.command({environment["python"].text()}));
  environment.add("windows_prefix", guest.windows_path(environment["prefix"].text()));
  environment.add("gpuready", guest.gpuready);
  return environment;
}

Message relayed(const Value& text) { return Message::verbatim(text.text()); }

}  // namespace

Result<Strings> words_for(const std::vector<Argument>& arguments, const PathTranslator& translate) {
  using Kind = Argument::Kind;
  Strings words;
  for (auto [option, kind, value] : arguments) {
    const bool is_linux = value.starts_with('/') && (kind == Kind::folder || !os::exists(value));
    const bool is_path =
        kind == Kind::folder || kind == Kind::file || (contains(value, "\\") && os::exists(value));
    if (is_path && !is_linux) {
      TRY_SET(value, translate(value));
    }
    // Joined, so that a value which starts with a dash is still a value.
    words.push_back(kind == Kind::flag ? option
                    : option.empty()   ? value
                                       : join({option, value}, "="));
  }
  return words;
}

Result<os::Outcome> run_setup(const Guest& guest, const std::vector<Argument>& arguments,
                              Progress& progress) {
  TRY_SET(const Strings given,
          words_for(arguments, [&](const std::string& path) { return guest.linux_path(path); }));
  Strings command = {guest.gpuready, "setup", "--yes", "--json",
                     "--lang=" + std::string(tag_of(current_language()))};
  append(command, given);
  // The two streams arrive mixed, so from the JSON's first line on they are told apart afterwards.
  Strings held;
  const auto on_line = [&](std::string_view line) {
    if (line.find('\0') != std::string_view::npos) return;
    if (line.starts_with('{') || !held.empty()) {
      held.emplace_back(line);
    } else {
      progress.relay(line);
    }
  };
  auto outcome = guest.run(command, std::nullopt, {on_line, {}});
  if (!outcome && outcome.error().kind == Error::Kind::interrupted)
    outcome.error().hint = say("Run the same command to resume.");
  for (const std::string& line : held) {
    if (outcome && !contains(outcome->output, line)) progress.relay(line);
  }
  return outcome;
}

Value seen_from_windows(const Value& report, const Guest& guest) {
  Value seen = Value::object();
  for (const std::string& key : report.keys()) {
    const Value& member = report[key];
    seen.add(key, key == "plan"           ? with_wsl_route(member)
                  : key == "findings"     ? findings_from_windows(member, guest)
                  : key == "alternatives" ? alternatives_from_windows(member, guest)
                  : key == "environment"  ? environment_from_windows(member, guest)
                                          : member);
  }
  return seen;
}

std::optional<Proof> proof_in(const Value& report) {
  std::optional<Proof> proof = proof_from_json(report);
  if (!proof) return proof;
  const Value& framework = report["plan"]["framework"];
  proof->framework = named<Framework>(framework["name"].text());
  for (const Step& step : proof->steps) {
    if (step.id == StepId::import && step.status == StepStatus::pass)
      proof->version = framework["version"].text();
  }
  return proof;
}

std::vector<Alternative> alternatives_in(const Value& report) {
  std::vector<Alternative> alternatives;
  for (const Value& other : report["alternatives"].items()) {
    if (const auto plan = plan_from_json(other["plan"]))
      alternatives.push_back({*plan, relayed(other["needs"]), other["arguments"].texts()});
  }
  return alternatives;
}

}  // namespace gpuready::wsl
