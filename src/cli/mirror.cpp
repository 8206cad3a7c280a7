#include "base/secrets.hpp"
#include "catalog/mirrors.hpp"
#include "cli/mirror_choice.hpp"
#include "install/mirror_settings.hpp"

namespace gpuready::cli {
namespace {

Value mirrors_in_use_json(const os::Environment& environment) {
  Value json = Value::object();
  for (const install::MirrorInUse& use : install::mirrors_in_use(environment))
    json.add(use.tool, use.address.empty() ? Value() : use.address);
  return json;
}

Result<ExitCode> list_mirrors(Context& context) {
  Value list = Value::list();
  for (const Mirror& mirror : catalog::mirrors()) list.push(mirror_json(mirror));
  context.json.add("mirrors", list);
  context.json.add("in_use", mirrors_in_use_json(context.environment));
  if (context.as_json) return ExitCode::done;

  const ui::Console& out = context.out;
  out.paragraph(say("Mirrors that gpuready knows by name:"));
  for (const Mirror& mirror : catalog::mirrors()) {
    out.row(ui::Mark::bullet, to_message(mirror.name), to_message(mirror.index));
    out.detail(to_message(mirror.channel));
  }
  out.blank();
  out.paragraph(say("Your settings now:"));
  for (const install::MirrorInUse& use : install::mirrors_in_use(context.environment)) {
    out.row(ui::Mark::bullet, to_message(use.tool),
            use.address.empty()    ? say("no mirror")
            : use.variable.empty() ? to_message(use.address)
                                   : say("{}, from the variable {}", use.address, use.variable));
  }
  out.blank();
  out.paragraph(say("To see which is fastest from here:"));
  out.command({"gpuready", "mirror", "test"});
  return ExitCode::done;
}

Value half_json(const install::HalfAnswer& half) {
  if (half.address.empty()) return {};
  return Value::object({{"url", half.address},
                        {"answers", half.seconds.has_value()},
                        {"seconds", half.seconds},
                        {"problem", half.seconds ? Value() : half.problem}});
}

void show_half(const ui::Console& out, const Message& label, const install::HalfAnswer& half) {
  if (half.address.empty()) return;
  out.row(
      half.seconds ? ui::Mark::pass : ui::Mark::fail, label,
      half.seconds ? say("{} s, at {}", decimal(*half.seconds, 2), half.address) : half.problem);
}

Result<ExitCode> test_mirrors(Context& context, const Strings& words) {
  using install::MirrorAnswer;
  TRY_SET(const auto mirrors,
          mirrors_named(words.empty() ? Strings{"auto"} : words, context.environment));
  if (!context.as_json) context.talk.paragraph(say("Asking the mirrors ..."));
  TRY_SET(auto answers,
          install::probe_mirrors(mirrors, install::Waiting::for_all, context.environment));
  std::ranges::stable_sort(answers, {}, [](const MirrorAnswer& one) {
    return std::tuple(!one.index.seconds, one.index.seconds, !one.answers());
  });
  Value list = Value::list();
  for (const MirrorAnswer& answer : answers) {
    list.push(Value::object({{"name", answer.name},
                             {"answers", answer.answers()},
                             {"index", half_json(answer.index)},
                             {"channel", half_json(answer.channel)}}));
    if (context.as_json) continue;
    context.out.paragraph(to_message(answer.name));
    show_half(context.out, say("wheels"), answer.index);
    show_half(context.out, say("conda"), answer.channel);
  }
  const MirrorAnswer& best = answers.front();
  context.json.add("mirrors", list);
  context.json.add("fastest", best.answers() ? best.name : Value());
  if (context.as_json) return best.answers() ? ExitCode::done : ExitCode::problem;
  context.out.blank();
  if (!best.answers()) {
    context.out.paragraph(say("No mirror answers. Behind a proxy, set HTTPS_PROXY."));
    return ExitCode::problem;
  }
  context.out.paragraph(say("To use the fastest for one setup, or in pip, uv and conda for good:"));
  context.out.command({"gpuready", "setup", "--mirror", best.name});
  context.out.command({"gpuready", "mirror", "use", best.name});
  return ExitCode::done;
}

/// Settings may be written ahead of time, so a mirror that is out of reach is taken at its word
/// where that is enough.
Result<Mirror> mirror_to_use(const Context& context, const std::vector<Mirror>& named) {
  const Mirror& given = named.front();
  if (named.size() > 1) return fastest_mirror(named, context.environment);
  if (given.name == default_mirror) return given;
  const auto found = fastest_mirror(named, context.environment);
  const Mirror assumed = given.index.empty() ? install::mirror_by_its_look(given.name) : given;
  if (found || found.error().kind == Error::Kind::interrupted ||
      (assumed.index.empty() && assumed.channel.empty())) {
    return found;
  }
  context.talk.item(ui::Mark::warning, found.error().message);
  return assumed;
}

std::vector<Message> describe_edits(const std::vector<install::MirrorEdit>& edits,
                                    const std::optional<Mirror>& mirror) {
  std::vector<Message> changes;
  for (const install::MirrorEdit& edit : edits) {
    const std::string address = !mirror                ? ""
                                : edit.tool == "conda" ? mirror->channel
                                                       : mirror->index;
    changes.push_back(
        edit.is_removed ? say("Remove {}, which holds nothing but the mirror", edit.file.path)
        : mirror ? say("Point {} to {} in {}", edit.tool, hide_secrets(address), edit.file.path)
                 : say("Take the mirror out of {}", edit.file.path));
    if (edit.is_recoded && !edit.is_removed)
      changes.push_back(say("Save {} in an encoding that {} reads", edit.file.path, edit.tool));
  }
  return changes;
}

/// With no mirror, it takes away the one that is set.
Result<ExitCode> write_mirror(Context& context, const Options& options,
                              const std::optional<Mirror>& mirror) {
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  TRY(install::recover(home));
  std::vector<Mirror> known = catalog::mirrors();
  append(known, install::mirrors_once_used(home));
  TRY_SET(const install::MirrorEdits all,
          install::edits_for_mirror(mirror, known, context.environment));
  const std::vector<install::MirrorEdit>& edits = all.files;
  for (const Message& warning : all.warnings) context.talk.item(ui::Mark::warning, warning);
  context.json.add("warnings", all.warnings);
  const std::vector<Message> changes = describe_edits(edits, mirror);
  Strings files;
  for (const install::MirrorEdit& edit : edits) files.push_back(edit.file.path);
  context.json.add("mirror", mirror ? mirror_json(*mirror) : Value());
  context.json.add("changes", changes);
  context.json.add("files", files);
  if (!edits.empty()) {
    TRY(context.preview_and_ask(options, changes));
    TRY(install::apply_mirror_edits(home, mirror ? "mirror use" : "mirror reset", changes, edits));
  }
  context.json.add("in_use", mirrors_in_use_json(context.environment));
  for (const install::MirrorInUse& use : install::mirrors_in_use(context.environment)) {
    if (use.variable.empty()) continue;
    context.talk.item(ui::Mark::warning, say("While the variable {} is set, {} goes by that.",
                                             use.variable, use.tool));
  }
  if (context.as_json) return ExitCode::done;
  context.out.paragraph(!edits.empty() ? say("It is done. gpuready undo puts the files back.")
                        : !all.warnings.empty() ? say("Nothing was changed.")
                        : mirror                ? say("Your settings name that mirror already.")
                                                : say("Your settings files name no mirror."));
  return ExitCode::done;
}

Result<ExitCode> use_mirror(Context& context, const Options& options, const Strings& words) {
  if (words.empty())
    return bad_input(say("Say which mirror to use."), say("For example: gpuready mirror use auto"));
  TRY_SET(const auto named, mirrors_named(words, context.environment));
  TRY_SET(Mirror mirror, mirror_to_use(context, named));
  if (mirror.index == catalog::mirrors().front().index &&
      mirror.channel == catalog::mirrors().front().channel) {
    return write_mirror(context, options, std::nullopt);
  }
  if (mirror.index.empty()) {
    context.talk.item(ui::Mark::warning,
                      say("No package index was found there, so pip and uv are left as they are."));
  }
  if (mirror.channel.empty()) {
    context.talk.item(ui::Mark::warning,
                      say("No conda-forge was found there, so conda is left as it is."));
  }
  TRY_SET(mirror.anaconda_channels,
          install::probe_anaconda_channels(mirror.channel, context.environment));
  return write_mirror(context, options, mirror);
}

Result<ExitCode> run_mirror(Context& context, const Options& options) {
  const std::string action = options["action"].value_or("list");
  const Strings words = options.words("mirror");
  if (action == "test") return test_mirrors(context, words);
  if (action == "use") return use_mirror(context, options, words);
  if (action == "list" && words.empty()) return list_mirrors(context);
  if (action == "reset" && words.empty()) return write_mirror(context, options, std::nullopt);
  return bad_input(say("Say what to do: list, test, use MIRROR or reset."),
                   say("For example: gpuready mirror use auto"));
}

}  // namespace

Command mirror_command() {
  return {{"mirror",
           say("List or test mirrors, or set one for pip, uv and conda"),
           {{"action", "list|test|use|reset", say("list, test, use or reset")},
            {"mirror", "MIRROR",
             say("tsinghua, aliyun, ustc, an address or auto, or several with commas between")},
            yes_parameter()}},
          run_mirror};
}

}  // namespace gpuready::cli
