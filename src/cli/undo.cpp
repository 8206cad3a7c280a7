#include "base/translations.hpp"
#include "cli/commands.hpp"
#include "install/journal.hpp"

namespace gpuready::cli {
namespace {

std::vector<Message> changes_in(const install::Journal& journal) {
  std::vector<Message> changes;
  for (const std::string& line : journal.summary) changes.push_back(stored_message(line));
  return changes;
}

Value journal_json(const install::Journal& journal) {
  return Value::object({{"command", journal.command},
                        {"changes", changes_in(journal)},
                        {"finished", journal.finished}});
}

void show_journal(const ui::Console& console, const Message& title,
                  const install::Journal& journal) {
  console.paragraph(title);
  for (const Message& line : changes_in(journal)) console.item(ui::Mark::bullet, line);
}

Result<ExitCode> run_undo(Context& context, const Options& options) {
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  TRY_SET(std::vector<install::Journal> journals, install::read_journals(home));
  if (journals.empty() && !context.as_json) context.out.paragraph(say("There is nothing to undo."));
  if (journals.empty() || options.has("--list")) {
    Value list = Value::list();
    for (auto journal = journals.rbegin(); journal != journals.rend(); ++journal) {
      list.push(journal_json(*journal));
      if (!context.as_json)
        show_journal(context.out, say("gpuready {}:", journal->command), *journal);
    }
    context.json.add("undone", Value());
    context.json.add("changes", list);
    return ExitCode::done;
  }

  TRY_SET(const os::FileLock lock, install::lock_journals(home));
  TRY_SET(journals, install::read_journals(home));
  if (journals.empty()) return fail(say("Another gpuready has undone it meanwhile."));
  install::Journal& last = journals.back();
  const Value described = journal_json(last);
  const bool forgets = options.has("--forget");
  show_journal(context.screen(),
               last.finished ? say("The last change was made by gpuready {}:", last.command)
                             : say("gpuready {} was stopped halfway through this:", last.command),
               last);
  TRY(context.get_consent(options, forgets ? say("Keep it for good?") : say("Undo it?"), true));
  TRY_SET(const auto environments, install::lock_environments_of(home, last));
  TRY(forgets ? os::remove_tree(last.file) : install::take_back(last));
  context.json.add(forgets ? "forgotten" : "undone", described);
  if (!context.as_json)
    context.out.paragraph(forgets ? say("It is kept, and can no longer be undone.")
                                  : say("It is undone."));
  return ExitCode::done;
}

}  // namespace

Command undo_command() {
  return {{"undo",
           say("Take back the last change of doctor --fix, cudnn install, env or mirror"),
           {{"--list", "", say("List the changes that can be undone, the last first")},
            {"--forget", "", say("Keep the last change, and drop it from the list"), {"--list"}},
            yes_parameter()}},
          run_undo};
}

}  // namespace gpuready::cli
