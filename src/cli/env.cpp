#include "cli/toolkit_choice.hpp"
#include "inspect/toolkits.hpp"
#include "inspect/variables.hpp"
#include "install/toolkit_variables.hpp"
#include "model/record.hpp"
#include "os/platform.hpp"

namespace gpuready::cli {
namespace {

Result<std::string> chosen_shell(const Context& context, const Options& options) {
  const bool windows = os::platform().is_windows;
  std::string name = lower(options["--shell"].value_or(""));
  if (name.empty() && windows)
    return std::string(context.out.shell() == Shell::powershell ? "powershell" : "cmd");
  if (name.empty()) {
    name = os::parent_program();
    if (!has(words("bash", "zsh", "fish"), name))
      name = os::file_name(context.environment.text("SHELL"));
    if (!name.ends_with("csh") && name != "zsh" && name != "fish") name = "bash";
  }
  if (name == "pwsh") name = "powershell";
  if (has(words("cmd", "powershell", "bash", "zsh", "fish"), name)) return name;
  return bad_input(say("gpuready cannot write variables for the shell \"{}\".", name),
                   say("Give --shell cmd, powershell, bash, zsh or fish."));
}

Result<ExitCode> save_edit(Context& context, const Options& options, const install::Home& home,
                           const std::string& command, const install::SettingsEdit& edit,
                           const Message& if_none) {
  context.json.add("changes", edit.summary);
  if (!edit.summary.empty()) {
    TRY(context.preview_and_ask(options, edit.summary));
    TRY(install::apply_edit(home, command, edit));
  }
  if (!context.as_json)
    context.out.paragraph(edit.summary.empty()
                              ? if_none
                              : say("Done. Open a new terminal, and restart your IDE, for it to "
                                    "take effect. gpuready undo takes it back."));
  return ExitCode::done;
}

Result<ExitCode> remove_variables(Context& context, const Options& options,
                                  const install::Home& home) {
  std::string named;
  if (options["--toolkit"]) {
    TRY_SET(const Toolkit toolkit, choose_toolkit(context, options, {}));
    named = toolkit.folder;
  }
  const auto is_gone = [&](const std::string& setting, bool is_toolkits) {
    const std::string folder =
        inspect::expand_variables(replace_all(setting, "\"", ""), context.environment);
    if (!os::is_absolute(folder) || contains(folder, "%")) return false;
    if (named.empty()) return is_toolkits && inspect::is_left_over(os::absolute_path(folder));
    // A distribution's toolkit lies in /usr, with everything else.
    return os::is_within(os::absolute_path(folder), named) &&
           (is_toolkits || contains(lower(folder), "cud"));
  };
  TRY_SET(const install::SettingsEdit edit,
          os::platform().is_windows ? install::clean_registry(is_gone)
                                    : install::clean_startup_files(is_gone, context.environment));
  return save_edit(context, options, home, "env --remove", edit,
                   say("No saved variable names a toolkit that has gone. For one that is still "
                       "there, add --toolkit."));
}

/// A program's PATH is the system's followed by the user's.
void warn_of_earlier_toolkit(const Context& context, const Toolkit& toolkit) {
  const std::string path = inspect::expand_variables(
      os::saved_variable(os::Scope::machine, "Path").value_or(os::SavedVariable()).value,
      context.environment);
  for (const std::string_view entry : split(path, ';')) {
    const auto other =
        os::is_absolute(entry)
            ? inspect::read_toolkit(os::parent_path(os::absolute_path(std::string(entry))))
            : std::nullopt;
    if (!other) continue;
    if (!os::same_name(other->folder, toolkit.folder))
      context.talk.item(ui::Mark::warning,
                        say("{} is on the system's PATH, which comes before yours. To go before "
                            "it, add --system, as administrator.",
                            entry));
    return;
  }
}

Result<ExitCode> run_env(Context& context, const Options& options) {
  const bool windows = os::platform().is_windows;
  if (options.has("--system") && (!windows || !options.has("--apply")))
    return bad_input(say("--system goes with --apply, on Windows."));
  TRY_SET(const std::string shell, chosen_shell(context, options));
  TRY_SET(const install::Home home, install::Home::find(context.environment));
  if (options.has("--apply") || options.has("--remove")) TRY(install::recover(home));
  if (options.has("--remove")) return remove_variables(context, options, home);

  TRY_SET(const Toolkit toolkit,
          choose_toolkit(context, options, [](const Toolkit&) { return true; }));
  const install::ToolkitVariables variables = install::variables_for(toolkit, context.environment);
  const std::string script =
      install::script_for(variables, shell == "cmd"          ? Shell::cmd
                                     : shell == "powershell" ? Shell::powershell
                                     : shell == "fish"       ? Shell::fish
                                                             : Shell::posix);
  Value set = Value::object();
  for (const auto& [name, value] : variables.set) set.add(name, value);
  context.json.add("toolkit", record::write(toolkit));
  context.json.add("variables", set);
  context.json.add("paths", record::write(variables.prepended));
  context.json.add("script", script);
  if (!options.has("--apply")) {
    if (context.as_json) return ExitCode::done;
    // Standard output holds only the script, so that it can be run as it is.
    context.talk.paragraph(
        say("The variables for the toolkit in {}. To save them for new terminals, add --apply.",
            toolkit.folder));
    context.out.verbatim(trim(script), 0);
    return ExitCode::done;
  }
  if (!windows && (shell == "cmd" || shell == "powershell"))
    return bad_input(say("On Linux, --apply is for bash, zsh and fish."));
  if (!options.has("--system")) warn_of_earlier_toolkit(context, toolkit);
  TRY_SET(const install::SettingsEdit edit,
          windows ? install::edit_registry_for(
                        variables, options.has("--system") ? os::Scope::machine : os::Scope::user)
                  : install::edit_startup_file_for(variables, shell, context.environment));
  return save_edit(context, options, home, "env --apply", edit,
                   say("The variables are saved already."));
}

}  // namespace

Command env_command() {
  return {{"env",
           say("Show, save or clean up the variables for a CUDA toolkit"),
           {toolkit_parameter(),
            {"--shell", "SHELL", say("cmd, powershell, bash, zsh or fish; by default yours")},
            {"--apply", "", say("Save them for new terminals")},
            {"--system", "", say("On Windows, save them for all users; needs an administrator")},
            {"--remove",
             "",
             say("Remove the variables and PATH entries of toolkits that have gone"),
             {"--apply"}},
            yes_parameter()}},
          run_env};
}

}  // namespace gpuready::cli
