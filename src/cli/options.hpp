#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "base/text.hpp"

namespace gpuready::cli {

using Text = std::optional<std::string>;

/// The command line, as typed.
struct Options {
  enum class Command { show_text, setup, plan, verify, list, remove };

  Command command = Command::show_text;
  /// Help or the version.
  std::string text;

  bool verbose = false;
  bool yes = false;
  Text language;

  Text name;
  Text prefix;
  Text tensorflow;
  Text python_version;
  Text route;
  Text wheel;
  Text lock;
  Text gpu;
  Text driver;
  Text os;
  Text snapshot;

  Text python;
  bool require_gpu = false;
  bool cache = false;
};

Result<Options> parse_options(const Strings& arguments);

/// Known before parsing, so that a mistake on the command line is reported as JSON too.
bool wants_json(const Strings& arguments);

}  // namespace gpuready::cli
