#include "cli/help.hpp"

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "ui/wrapping.hpp"

namespace gpuready::cli {
namespace {

/// What is typed, and what it means.
using HelpRows = std::vector<std::pair<std::string, Message>>;

std::string help_paragraph(const Message& text, std::size_t width) {
  return join(ui::wrap_words(text.str(), width), "\n") + '\n';
}

std::string help_section(const Message& title, const HelpRows& rows, std::size_t width) {
  constexpr std::size_t column = 30;
  constexpr std::size_t narrowest_meaning = 24;
  if (rows.empty()) return {};
  const std::string next_line = '\n' + std::string(column, ' ');
  std::string text = '\n' + title.str() + '\n';
  for (const auto& [typed, meaning] : rows) {
    const std::size_t used = 2 + display_width(typed);
    const std::size_t room = std::max(width, column + narrowest_meaning) - column;
    text.append("  ").append(typed);
    text += used + 2 <= column ? std::string(column - used, ' ') : next_line;
    text += join(ui::wrap_words(meaning.str(), room), next_line) + '\n';
  }
  return text;
}

bool is_positional(const Parameter& parameter) { return !parameter.name.starts_with('-'); }

/// "--prefix DIR"; one that is given by position has only its kind.
std::string as_typed(const Parameter& parameter) {
  if (is_positional(parameter)) return parameter.kind;
  return parameter.kind.empty() ? parameter.name : parameter.name + ' ' + parameter.kind;
}

Message meaning_of(const Parameter& parameter, const std::vector<Parameter>& all) {
  const auto excludes = [](const Parameter& one, const Parameter& other) {
    return has(one.excludes, other.long_name());
  };
  Strings rivals;
  for (const Parameter& other : all) {
    if (!other.help.empty() && (excludes(parameter, other) || excludes(other, parameter)))
      rivals.emplace_back(is_positional(other) ? other.kind : other.long_name());
  }
  return rivals.empty() ? parameter.help : say("{} (not with {})", parameter.help, listed(rivals));
}

std::string parameter_sections(std::vector<Parameter> parameters, std::size_t width) {
  append(parameters, common_parameters());
  parameters.push_back({"-h,--help", "", say("Print this help")});
  HelpRows positionals;
  HelpRows options;
  for (const Parameter& one : parameters) {
    if (!one.help.empty())
      (is_positional(one) ? positionals : options)
          .emplace_back(as_typed(one), meaning_of(one, parameters));
  }
  return help_section(say("Arguments:"), positionals, width) +
         help_section(say("Options:"), options, width);
}

}  // namespace

std::string program_help(const std::vector<Usage>& usages, std::size_t width) {
  const std::vector<std::pair<Message, Strings>> groups = {
      {say("To set up:"), {"setup", "plan", "list", "upgrade", "remove"}},
      {say("Every day:"), {"run", "add", "shell", "notebook", "watch", "undo"}},
      {say("When something is wrong:"), {"doctor", "explain", "verify", "bench", "report"}},
      {say("For a slow network, or none:"), {"mirror", "bundle"}},
      {say("For many machines:"), {"fleet"}},
      {say("Other commands:"), {"cudnn", "env", "completions"}}};
  std::string commands;
  for (const auto& [title, names] : groups) {
    HelpRows rows;
    for (const std::string& name : names) {
      if (const Usage* usage =
              find_first(usages, [&](const Usage& one) { return one.name == name; }))
        rows.emplace_back(name, usage->help);
    }
    commands += help_section(title, rows, width);
  }
  const HelpRows examples = {
      {"gpuready setup .", say("Install what the project in this folder needs")},
      {"gpuready run train.py", say("Run a script in its environment")},
      {"gpuready add pandas", say("Add a package without breaking TensorFlow")},
      {"gpuready doctor", say("Find out why the GPU is not used")}};
  return help_paragraph(
             say("gpuready takes this computer from nothing to TensorFlow training on its GPU."),
             width) +
         help_paragraph(say("Start with: gpuready setup"), width) + '\n' +
         say("Usage: {}", say("gpuready [COMMAND] [OPTIONS]")).str() + '\n' + commands +
         help_section(say("Examples:"), examples, width) +
         parameter_sections({{"--version", "", say("Print the version")}}, width);
}

std::string command_help(const Usage& usage, std::size_t width) {
  std::string line = say("gpuready {} [OPTIONS]", usage.name).str();
  for (const Parameter& one : usage.parameters) {
    if (is_positional(one) && !one.help.empty()) line += " [" + one.kind + ']';
  }
  return help_paragraph(usage.help, width) + '\n' + say("Usage: {}", line).str() + '\n' +
         parameter_sections(usage.parameters, width);
}

}  // namespace gpuready::cli
