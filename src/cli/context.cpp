#include "cli/commands.hpp"
#include "os/platform.hpp"
#include "ui/safe_text.hpp"

namespace gpuready::cli {

std::string Context::json_text(const Value& value, bool indented) const {
  // Windows PowerShell 5 reads a pipe in the console's code page, which would spoil UTF-8.
  const bool may_reach_powershell = os::platform().is_windows || environment.get("WSL_DISTRO_NAME");
  return ui::safe_json(value, indented, may_reach_powershell && !out.traits().is_terminal);
}

Result<> Context::get_consent(const Options& options, const Message& question,
                              bool by_default) const {
  if (options.has("--yes")) return {};
  if (!os::traits_of(os::Stream::input, environment).is_terminal) {
    return bad_input(say("Nothing was changed, because there is no terminal to ask at."),
                     say("Add --yes to go ahead."));
  }
  if (talk.confirm(question, by_default)) return {};
  return fail(say("Nothing was changed."));
}

Result<> Context::preview_and_ask(const Options& options,
                                  const std::vector<Message>& changes) const {
  const ui::Console& console = screen();
  console.blank();
  console.paragraph(say("gpuready will:"));
  for (const Message& change : changes) console.item(ui::Mark::bullet, change);
  console.blank();
  return get_consent(options, say("Go ahead?"), true);
}

}  // namespace gpuready::cli
