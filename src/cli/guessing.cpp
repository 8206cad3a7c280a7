#include "cli/guessing.hpp"

#include "base/quoting.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace gpuready::cli {
namespace {

bool has_parameter(const Usage& usage, std::string_view name) {
  return std::ranges::any_of(usage.parameters,
                             [&](const Parameter& one) { return one.name == name; });
}

/// Empty unless one is near enough to be a slip of the fingers, or is all that starts so.
std::string nearest(const Strings& names, const std::string& typed) {
  const std::string word = lower(typed);
  const auto starts_so = [&](const std::string& name) {
    return word.size() > 3 && name.starts_with(word);
  };
  if (std::ranges::count_if(names, starts_so) == 1) return *find_first(names, starts_so);
  const auto distance = [&](const std::string& name) { return edit_distance(name, word); };
  const auto best = std::ranges::min_element(names, {}, distance);
  constexpr std::size_t longest = 64;
  return word.size() <= longest && best != names.end() &&
                 distance(*best) <= (word.size() > 3 ? 2U : 1U)
             ? *best
             : "";
}

Error did_you_mean(const Message& mistake, Strings command) {
  command.insert(command.begin(), "gpuready");
  return bad_input(mistake, say("Did you mean: {}",
                                command_line(command, os::platform().is_windows ? Shell::cmd
                                                                                : Shell::posix)))
      .value();
}

/// The words of gpuready's for the command of another tool, or for a file; none if it is no such
/// word.
Strings in_own_words(const Strings& from) {
  const std::string word = lower(from.front());
  Strings meant = from;
  const bool names_framework =
      from.size() == 1 || contains(lower(from[1]), "tensorflow") || from[1].starts_with("--");
  if (word == "install" && names_framework) return {"setup"};
  for (const auto& [other, own] : {std::pair("install", "add"),
                                   {"activate", "shell"},
                                   {"create", "setup"},
                                   {"init", "setup"},
                                   {"update", "upgrade"},
                                   {"check", "doctor"},
                                   {"jupyter", "notebook"},
                                   {"lab", "notebook"},
                                   {"ls", "list"},
                                   {"rm", "remove"},
                                   {"delete", "remove"}}) {
    if (word == other) {
      meant.front() = own;
      return meant;
    }
  }
  meant.insert(meant.begin(), word.ends_with(".py") || word.ends_with(".ipynb") ||
                                      word == "python" || word == "pip"
                                  ? "run"
                                  : "setup");
  if (word == "uninstall")
    meant = from.size() > 1 ? Strings{"remove", "--package", from[1]} : Strings{"remove", "--all"};
  return word == "uninstall" || meant.front() == "run" ||
                 (word.find_first_of("./\\") != std::string::npos && os::exists(from.front()))
             ? meant
             : Strings();
}

}  // namespace

Strings with_dashes_for_run(Strings arguments) {
  bool is_in_run = false;
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--"; ++word) {
    if (has(words("--env", "--device", "--lang"), *word) && word + 1 != arguments.end()) {
      ++word;
    } else if (!word->starts_with('-')) {
      if (is_in_run) arguments.insert(word, "--");
      if (is_in_run || *word != "run") break;
      is_in_run = true;
    }
  }
  return arguments;
}

Strings as_meant(const std::vector<Usage>& usages, Strings arguments) {
  if (arguments.empty()) return arguments;
  if (arguments.front() == "version") arguments.front() = "--version";
  if (has(words("help", "-help", "/?"), arguments.front())) {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const Usage* usage =
      find_first(usages, [&](const Usage& one) { return one.name == arguments.front(); });
  for (std::size_t i = 0; usage != nullptr && i < arguments.size() && arguments[i] != "--"; ++i) {
    std::string& word = arguments[i];
    const bool plans = has_parameter(*usage, "--route");
    if (word == "--cpu" && (plans || usage->name == "run"))
      word = plans ? "--route=cpu" : "--device=cpu";
    const std::string value = word.starts_with("--python=")                    ? word.substr(9)
                              : word == "--python" && i + 1 < arguments.size() ? arguments[i + 1]
                                                                               : "";
    if (plans && Version::parse(value)) word.insert(8, "-version");
  }
  return arguments;
}

std::optional<Error> guess_for(const std::vector<Usage>& usages, const Usage* usage,
                               const Strings& arguments, const std::string& word) {
  const bool is_option = word.starts_with('-');
  const auto place = std::ranges::find(arguments, word);
  if (place == arguments.end() || (usage != nullptr && !is_option)) return std::nullopt;
  const std::string typed(split(word, '=').front());
  Strings names;
  if (is_option) {
    std::vector<Parameter> parameters = (usage != nullptr ? *usage : usages.front()).parameters;
    append(parameters, common_parameters());
    names = {"--help"};
    for (const Parameter& one : parameters) {
      if (one.name.starts_with('-') && !one.help.empty()) names.emplace_back(one.long_name());
    }
  } else {
    for (const Usage& one : usages) names.push_back(one.name);
  }
  const Message mistake =
      is_option ? say("There is no option {}.", typed) : say("There is no command \"{}\".", word);
  if (const Strings meant = is_option ? Strings() : in_own_words({place, arguments.end()});
      !meant.empty())
    return did_you_mean(mistake, meant);
  const std::string near = nearest(names, typed);
  if (near.empty()) return std::nullopt;
  Strings command = arguments;
  command[static_cast<std::size_t>(place - arguments.begin())].replace(0, typed.size(), near);
  return did_you_mean(mistake, command);
}

}  // namespace gpuready::cli
