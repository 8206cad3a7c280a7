#include "cli/mistaken_words.hpp"

#include "base/encoding.hpp"
#include "model/requirement.hpp"
#include "project/reader.hpp"

namespace gpuready::cli {
namespace {

/// The option that takes a file of this name; empty if it is no such name.
std::string option_for_file(const std::string& word) {
  const std::string name = lower(word);
  if (name.ends_with(".txt") || (name.ends_with(".in") && os::is_file(word))) return "-r";
  return name.ends_with(".lock") ? "--lock" : "";
}

/// The words for "tensorflow==2.10", "python=3.9" and their like; none for anything else.
Strings as_version_option(const std::string& word, const char* package, const char* option) {
  const std::string name = package_name(word);
  const std::string rest = word.substr(written_name(word).size());
  const std::string version = rest.substr(std::min(rest.size(), rest.find_first_not_of('=')));
  if (name != package || !rest.starts_with('=') || !Version::parse(version)) return {};
  return {option, version};
}

/// What was meant by a word in the place of an environment's name.
Strings meant_by_name(const std::string& typed, bool names_framework) {
  const std::string word = fold_width(typed);
  if (const auto version = Version::parse(word.starts_with('v') ? word.substr(1) : word);
      version && version->size() > 1)
    return {(*version)[0] == 3 ? "--python-version" : "--tensorflow", version->str()};
  for (const Strings& meant :
       {as_version_option(word, "tensorflow", "--tensorflow"),
        as_version_option(word, "torch", "--pytorch"),
        as_version_option(word, "pytorch", "--pytorch"), as_version_option(word, "jax", "--jax"),
        as_version_option(word, "python", "--python-version")}) {
    if (!meant.empty()) return meant;
  }
  if (has(words("pytorch", "torch", "jax"), lower(word)) && !names_framework)
    return {"--framework", lower(word) == "jax" ? "jax" : "pytorch"};
  if (const std::string option = option_for_file(typed); !option.empty()) return {option, typed};
  if (word.ends_with(".whl"))
    return {
        is_tensorflow(package_name(split(os::file_name(word), '-').front())) ? "--wheel" : "--with",
        typed};
  if (word.ends_with(".zip") && os::is_file(typed)) return {"--from-bundle", typed};
  const auto requirement = Requirement::parse(word);
  if (requirement && (!requirement->versions.all.empty() || !requirement->extras.empty()))
    return {"--with", word};
  return {};
}

/// The command as it was typed, without `word` after --with, and without a --with that is left
/// bare.
Strings without_package(const Options& options, const std::string& word) {
  Strings words = options.typed;
  auto with = words.begin();
  while (with != words.end() && *with != word && *with != "--with=" + word) ++with;
  if (with == words.end()) return words;
  with = words.erase(with);
  if (with != words.begin() && with[-1] == "--with" &&
      (with == words.end() || with->starts_with('-')))
    words.erase(with - 1);
  return words;
}

/// The whole command that was meant by the package `packages[index]`; none if it may be one.
Strings meant_by_package(const Options& options, const Strings& packages, std::size_t index,
                         const store::Home& home) {
  const std::string& word = packages[index];
  Strings command = without_package(options, word);
  Strings more = as_version_option(word, "python", "--python-version");
  if (const std::string option = option_for_file(word); !option.empty()) more = {option, word};
  if (!more.empty()) {
    append(command, more);
    return command;
  }
  if (index > 0 && contains(word, ".") && Version::parse(word)) {
    std::ranges::replace(command, packages[index - 1], packages[index - 1] + "==" + word);
    return command;
  }
  if (index == 0 && (word == "pip" || word == "conda") && packages.size() > 2 &&
      packages[1] == "install") {
    std::erase(command, "install");
    return command;
  }
  // The first word is a package even if an environment is called after it.
  if (index == 0 || options["name"] || options.command == "bundle" || !store::check_name(word) ||
      !home.installation(word))
    return {};
  command.insert(std::ranges::find(command, options.command) + 1, word);
  return command;
}

Failure refusal(const Message& mistake, Strings command, Shell shell) {
  command.insert(command.begin(), "gpuready");
  return bad_input(mistake, say("Did you mean: {}", command_line(command, shell)));
}

}  // namespace

Result<> refuse_mistaken_words(const Options& options, const store::Home& home, Shell shell) {
  const std::string name = options["name"].value_or("");
  if (const Strings meant = meant_by_name(
          name,
          std::ranges::any_of(words("--framework", "--tensorflow", "--pytorch", "--jax",
                                    "--project", "--lock", "--from-bundle"),
                              [&](std::string_view one) { return options.has(std::string(one)); }));
      !meant.empty() && !(store::check_name(name) && home.installation(name))) {
    Strings command = options.typed;
    command.erase(std::ranges::find(command, name));
    append(command, meant);
    return refusal(say("\"{}\" stands where an environment's name goes.", name), command, shell);
  }
  const Strings packages = options.words("--with");
  for (std::size_t i = 0; i < packages.size(); ++i) {
    if (const Strings command = meant_by_package(options, packages, i, home); !command.empty())
      return refusal(
          say("\"{}\" follows --with, where it would be taken for a package.", packages[i]),
          command, shell);
  }
  return {};
}

Result<> recognise_project(const Usage& usage, const os::Environment& environment,
                           Options& options) {
  const Text word = options["name"];
  if (!word || options["action"] == "role" ||
      find_first(usage.parameters, [](const Parameter& one) {
        return one.name == "--project" && !one.help.empty();
      }) == nullptr)
    return {};
  const auto home = store::Home::find(environment);
  const bool is_path = word->starts_with('.') || word->find_first_of("/\\:") != std::string::npos;
  const bool is_taken_as_name =
      !is_path && home && store::check_name(*word) && home->installation(*word);
  // A wheel, a bundle or a lock has an option of its own, which `refuse_mistaken_words` names.
  const bool is_other_file = os::is_file(*word) && !project::is_project_file(*word);
  if (is_taken_as_name || is_other_file || (!is_path && !os::is_file(*word))) return {};
  for (const char* other : {"--project", "--all"}) {
    if (options.has(other)) return bad_input(say("{} cannot be used with {}.", *word, other));
  }
  options.unset("name");
  options.set("--project", {*word});
  return {};
}

}  // namespace gpuready::cli
