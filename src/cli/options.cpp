#include "cli/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/language.hpp"
#include "cli/guessing.hpp"
#include "cli/help.hpp"

namespace gpuready::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const Parameter& parameter, Options& options) {
  const std::string key = parameter.long_name();
  if (parameter.kind.empty()) {
    return app.add_flag_callback(parameter.name, [&options, key] { options.set(key, {}); });
  }
  if (parameter.repeats || parameter.kind.ends_with("...")) {
    const auto store = [&options, key](const CLI::results_t& given) {
      options.set(key, given);
      return true;
    };
    // With extra arguments allowed, CLI11 would split a word such as "[a,b]" into two. Without them
    // it gives a positional only one word.
    constexpr int most_words = 100000;
    return app.add_option(parameter.name, store)
        ->type_name(replace_all(parameter.kind, "...", ""))
        ->expected(1, parameter.repeats ? 1 : most_words)
        ->allow_extra_args(!parameter.name.starts_with('-'))
        ->take_all();
  }
  const auto store = [&options, key](const std::string& given) { options.set(key, {given}); };
  if (parameter.kind.starts_with('['))
    return app.add_option_function<std::string>(parameter.name, store)->expected(0, 1);
  const auto not_empty = [](const std::string& given) { return given.empty() ? "empty" : ""; };
  return app.add_option_function<std::string>(parameter.name, store)
      ->type_name(parameter.kind)
      ->check(not_empty);
}

void add_parameters(CLI::App& app, std::vector<Parameter> parameters, Options& options) {
  append(parameters, common_parameters());
  for (const Parameter& parameter : parameters) {
    CLI::Option* option = add_option(app, parameter, options);
    for (const std::string& other : parameter.excludes) option->excludes(app.get_option(other));
  }
}

bool names_no_command(const std::vector<Usage>& usages, const Strings& arguments) {
  if (!arguments.empty() && !arguments.front().starts_with('-')) return false;
  Strings known = {"-h", "--help", "--version"};
  for (const Usage& usage : usages) known.push_back(usage.name);
  return std::ranges::find_first_of(arguments, known) == arguments.end();
}

/// The positional parameter that takes all the words after "--", if the command has one.
const Parameter* takes_the_rest(const std::vector<Usage>& usages, const Strings& arguments) {
  for (const std::string& word : arguments) {
    const Usage* usage = find_first(usages, [&](const Usage& one) { return one.name == word; });
    if (usage == nullptr) continue;
    return find_first(usage->parameters, [](const Parameter& one) {
      return one.kind.ends_with("...") && !one.name.starts_with('-');
    });
  }
  return nullptr;
}

/// CLI11 has only its English to say which parameter is at fault: "--python: ...", "a excludes b".
Message mistake_in(const CLI::App& app, const CLI::ParseError& error) {
  const std::string kind = error.get_name();
  const std::string text = error.what();
  const auto words = split(text, ' ');
  const std::string_view name = split(text, ':').front();
  Strings extras = app.remaining(true);
  std::erase(extras, "--");
  if (error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError))
    return say("This was not expected: {}", join(extras, " "));
  if (kind == "ExcludesError")
    return say("{} cannot be used with {}.", words.front(), words.back());
  if (kind == "ArgumentMismatch") return say("{} needs a value.", name);
  if (kind == "ValidationError") return say("The value of {} is empty.", name);
  if (kind == "ConversionError" && words.size() > 3) return say("{} takes no value.", words[3]);
  return say("The command line is not understood: {}", text);
}

}  // namespace

std::vector<Parameter> common_parameters() {
  return {{"--json", "", say("Print one JSON object")},
          {"-v,--verbose", "", say("Show more, and all that other programs print")},
          {"--lang", "LANGUAGE", say("en, zh-Hans or zh-Hant; by default the system's language")}};
}

void Options::unset(const std::string& name) {
  std::erase_if(given_, [&](const auto& one) { return one.first == name; });
}

void Options::set(const std::string& name, Strings words) {
  unset(name);
  given_.emplace_back(name, std::move(words));
}

const Strings* Options::find(std::string_view name) const {
  const auto* found = find_first(given_, [&](const auto& one) { return one.first == name; });
  return found != nullptr ? &found->second : nullptr;
}

Text Options::operator[](std::string_view name) const {
  const Strings given = words(name);
  return given.empty() ? Text() : given.back();
}

Strings Options::words(std::string_view name) const { return has(name) ? *find(name) : Strings(); }

Result<Options> parse_options(const std::vector<Usage>& usages, const Strings& typed,
                              std::size_t width) {
  const Strings arguments = as_meant(usages, with_dashes_for_run(typed));
  Options options;
  options.typed = typed;
  options.has_dashes = has(typed, "--") && with_dashes_for_run(typed) == typed;
  CLI::App app("", "gpuready");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  // Otherwise a path such as /data would be an option on Windows.
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "gpuready " GPUREADY_VERSION);
  add_parameters(app, {}, options);
  for (const Usage& usage : usages) {
    CLI::App& command = *app.add_subcommand(usage.name);
    command.callback([&] { options.command = usage.name; });
    // Every start would otherwise pay for the options of every command.
    if (&usage == &usages.front() || has(arguments, usage.name))
      add_parameters(command, usage.parameters, options);
  }

  const auto showing = [](std::string text) {
    Options shown;
    shown.text = std::move(text);
    return shown;
  };
  const auto help = [&] {
    const Usage* usage =
        find_first(usages, [&](const Usage& one) { return app.got_subcommand(one.name); });
    return showing(usage != nullptr ? command_help(*usage, width) : program_help(usages, width));
  };
  // CLI11 would give a positional only the first of them.
  const Parameter* rest = takes_the_rest(usages, arguments);
  const auto dashes = rest != nullptr ? std::ranges::find(arguments, "--") : arguments.end();
  Strings reversed(std::make_reverse_iterator(dashes), arguments.rend());
  if (names_no_command(usages, arguments)) reversed.push_back(usages.front().name);
  try {
    app.parse(reversed);
  } catch (const CLI::CallForVersion& version) {
    return showing(std::string(version.what()) + '\n');
  } catch (const CLI::CallForHelp&) {
    return help();
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const Usage* usage =
        find_first(usages, [&](const Usage& one) { return app.got_subcommand(one.name); });
    for (const std::string& word : app.remaining(true)) {
      if (const auto guess = word == "--" ? std::nullopt : guess_for(usages, usage, typed, word))
        return fail(*guess);
    }
    const std::string command =
        commands.empty() ? "gpuready" : "gpuready " + commands.front()->get_name();
    return bad_input(mistake_in(app, error), say("See: {} --help", command));
  }
  if (dashes != arguments.end()) {
    Strings words = options.words(rest->name);
    words.insert(words.end(), dashes + 1, arguments.end());
    options.set(rest->name, words);
  }
  if (const Text language = options["--lang"]; language && !language_named(*language)) {
    return bad_input(say("There is no language \"{}\".", *language),
                     say("Choose en, zh-Hans or zh-Hant."));
  }
  return options.command.empty() ? help() : options;
}

bool wants_json(const Strings& arguments) {
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  return std::find(arguments.begin(), end, "--json") != end;
}

}  // namespace gpuready::cli
