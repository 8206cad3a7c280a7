#include "cli/next_word.hpp"

#include "catalog/catalog.hpp"
#include "catalog/mirrors.hpp"
#include "model/framework.hpp"

namespace gpuready::cli {
namespace {

/// How far a command line has come.
struct Cursor {
  /// Null until a command has been named.
  const Usage* usage = nullptr;
  std::vector<Parameter> parameters;
  /// The option whose value comes next.
  std::optional<Parameter> open_option;
  std::size_t positionals = 0;

  void enter(const Usage& command) {
    parameters = command.parameters;
    append(parameters, common_parameters());
    parameters.push_back({"--help", "", say("Print this help")});
  }

  std::optional<Parameter> option_with_value(std::string_view name) const {
    const Parameter* found = find_first(parameters, [&](const Parameter& one) {
      return !one.kind.empty() && has(split(one.name, ','), name);
    });
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  const Parameter* positional() const {
    std::size_t passed = 0;
    return find_first(parameters, [&](const Parameter& one) {
      if (one.name.starts_with('-') || one.help.empty()) return false;
      return passed++ == positionals || one.kind.ends_with("...");
    });
  }
};

Cursor cursor_after(const std::vector<Usage>& usages, const Strings& before) {
  Cursor cursor;
  cursor.enter(usages.front());
  for (const std::string& word : before) {
    if (word == "=") continue;
    const Usage* named = find_first(usages, [&](const Usage& one) { return one.name == word; });
    if (word.size() > 1 && word.starts_with('-')) {
      cursor.open_option = cursor.option_with_value(word);
    } else if (cursor.open_option) {
      if (!cursor.open_option->kind.ends_with("...")) cursor.open_option.reset();
    } else if (cursor.usage == nullptr && named != nullptr) {
      cursor.usage = named;
      cursor.enter(*named);
    } else {
      ++cursor.positionals;
    }
  }
  return cursor;
}

template <class Words>
NextWord one_of(const Words& all) {
  NextWord next;
  for (const std::string_view word : all) next.choices.push_back({std::string(word)});
  return next;
}

Strings series_of(Framework framework) {
  Strings all;
  for (const Wheel& wheel : catalog::embedded(framework).wheels) {
    const std::string version = wheel.version.str();
    const std::string series = version.substr(0, version.rfind('.'));
    if (!has(all, series)) all.push_back(series);
  }
  return all;
}

Strings mirrors_to_offer() {
  Strings all = {"auto"};
  for (const Mirror& mirror : catalog::mirrors()) all.push_back(mirror.name);
  return all;
}

/// In a kind such as "cpu|N|N,M" the words in lower case stand for themselves.
NextWord values_of(const Parameter& parameter, const Strings& environments) {
  const std::string name = parameter.long_name();
  const std::string kind = replace_all(parameter.kind, "...", "");
  if (has(words("FILE", "PATH", "EXE", "ARCHIVE", "CMD"), kind)) return {NextWord::Kind::files};
  if (kind == "DIR") return {NextWord::Kind::folders};
  if (kind == "MIRROR") return one_of(mirrors_to_offer());
  if (name == "name" || name == "--env") return one_of(environments);
  if (name == "--route") return one_of(names_of(Route{}));
  if (name == "--os") return one_of(names_of(Os{}));
  if (name == "--framework") return one_of(names_of(Framework{}));
  for (const Framework framework : all_frameworks) {
    if (name == option_of(framework)) return one_of(series_of(framework));
  }
  if (name == "--lang") return one_of(words("en", "zh-Hans", "zh-Hant"));
  if (name == "--shell") return one_of(words("cmd", "powershell", "bash", "zsh", "fish"));
  if (name == "--export") return one_of(words("requirements", "conda", "dockerfile"));
  if (name == "--format") return one_of(words("markdown", "json"));
  auto literals = split(kind, '|');
  std::erase_if(literals, [](std::string_view word) { return lower(word) != word; });
  return one_of(literals);
}

NextWord options_at(const Cursor& cursor) {
  NextWord next;
  for (const Parameter& one : cursor.parameters) {
    if (one.name.starts_with('-') && !one.help.empty())
      next.choices.push_back({one.long_name(), one.help});
  }
  if (cursor.usage == nullptr) next.choices.push_back({"--version", say("Print the version")});
  return next;
}

}  // namespace

NextWord next_word(const std::vector<Usage>& usages, const Strings& before, std::string_view typed,
                   const Strings& environments) {
  if (has(before, "--")) return {NextWord::Kind::files};
  const Cursor cursor = cursor_after(usages, before);
  if (typed.starts_with('-')) {
    if (!contains(typed, "=")) return options_at(cursor);
    const auto option = cursor.option_with_value(split(typed, '=').front());
    return option ? values_of(*option, environments) : NextWord();
  }
  if (cursor.open_option) return values_of(*cursor.open_option, environments);
  NextWord next;
  if (cursor.usage == nullptr) {
    for (const Usage& usage : usages) {
      if (!usage.help.empty()) next.choices.push_back({usage.name, usage.help});
    }
  } else if (const Parameter* positional = cursor.positional()) {
    next = values_of(*positional, environments);
  }
  return next.kind == NextWord::Kind::words && next.choices.empty() ? options_at(cursor) : next;
}

}  // namespace gpuready::cli
