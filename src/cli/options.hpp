#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/text.hpp"

namespace gpuready::cli {

using Text = std::optional<std::string>;

struct Parameter {
  /// "--prefix", "-y,--yes", or a word without dashes for what is given by position.
  std::string name;
  /// What stands for the value in the help: "DIR". Empty for a flag. One that ends in "..." takes
  /// all the words that are left, and one in [brackets] may be left out.
  std::string kind;
  /// Empty to leave it out of the help.
  Message help;
  /// Earlier parameters that cannot be given with this one.
  Strings excludes = {};
  /// It may be given several times, and each value counts. Otherwise only the last does.
  bool repeats = false;

  /// "--yes" of "-y,--yes".
  std::string long_name() const { return std::string(split(name, ',').back()); }
};

struct Usage {
  std::string name;
  Message help;
  /// Besides --json, --verbose and --lang, which every command has.
  std::vector<Parameter> parameters;
};

std::vector<Parameter> common_parameters();

/// The command line, as typed. Parameters go by their long name: "--yes", "name".
class Options {
 public:
  /// Empty when there is only `text` to show: the help or the version.
  std::string command;
  std::string text;
  /// All the words after "gpuready".
  Strings typed;
  /// The user has typed a "--".
  bool has_dashes = false;

  void set(const std::string& name, Strings words);
  void unset(const std::string& name);
  bool has(std::string_view name) const { return find(name) != nullptr; }
  Text operator[](std::string_view name) const;
  Strings words(std::string_view name) const;

 private:
  const Strings* find(std::string_view name) const;

  std::vector<std::pair<std::string, Strings>> given_;
};

/// A command line that names no command is for the first of `usages`. The help is wrapped to
/// `width` columns.
Result<Options> parse_options(const std::vector<Usage>& usages, const Strings& typed,
                              std::size_t width = std::string::npos);

/// Known before parsing, so that a mistake on the command line is reported as JSON too.
bool wants_json(const Strings& arguments);

}  // namespace gpuready::cli
