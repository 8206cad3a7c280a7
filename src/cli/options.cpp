#include "cli/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace gpuready::cli {
namespace {

using Command = Options::Command;

CLI::Option* add_text(CLI::App& app, const char* name, const char* kind, Text& value,
                      const char* help) {
  const auto store = [&value](const std::string& given) { value = given; };
  const auto not_empty = [](const std::string& given) {
    return given.empty() ? "it is empty" : "";
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(kind)->check(not_empty);
}

void add_common(CLI::App& app, Options& options) {
  app.add_flag("--json")->description("Print one JSON object");
  app.add_flag("-v,--verbose", options.verbose, "Show more, and all that other programs print");
  add_text(app, "--lang", "LANGUAGE", options.language,
           "en, zh-Hans or zh-Hant; messages are in English so far");
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, const char* name,
                      const char* help) {
  CLI::App& added = *app.add_subcommand(name, help);
  added.callback([&options, command] { options.command = command; });
  return added;
}

void add_wishes(CLI::App& app, Options& options) {
  add_text(app, "name", "NAME", options.name,
           "A name for the environment; by default one such as tf2.10");
  add_text(app, "--prefix", "DIR", options.prefix,
           "Put it in this folder; downloads go to the same drive");
  auto* tensorflow = add_text(app, "--tensorflow", "VERSION", options.tensorflow,
                              "Such as 2.10 or 2.4.0; by default the newest that fits");
  auto* python = add_text(app, "--python-version", "VERSION", options.python_version,
                          "Such as 3.10; by default the newest that fits");
  auto* route = add_text(app, "--route", "ROUTE", options.route,
                         "Where CUDA comes from: wheels, conda, system, wsl, or cpu for none");
  add_text(app, "--wheel", "FILE", options.wheel, "Install this TensorFlow wheel");
  add_text(app, "--lock", "FILE", options.lock, "Make the same environment as this gpuready.lock")
      ->excludes(tensorflow, python, route);
  add_text(app, "--for", "GPU", options.gpu, "Plan for this GPU, such as \"GTX 1050\", or none");
  add_text(app, "--driver", "VERSION", options.driver,
           "Plan for this NVIDIA driver, such as 456.71, or none");
  add_text(app, "--os", "SYSTEM", options.os, "Plan for windows, linux or wsl");
}

void add_commands(CLI::App& app, Options& options) {
  CLI::App& setup =
      add_command(app, options, Command::setup, "setup", "Plan, install and prove TensorFlow");
  add_wishes(setup, options);
  setup.add_flag("-y,--yes", options.yes, "Do not ask");

  CLI::App& plan =
      add_command(app, options, Command::plan, "plan", "Show what setup would do; change nothing");
  add_wishes(plan, options);
  add_text(plan, "--from", "FILE", options.snapshot, "Plan for the machine in a saved plan --json")
      ->excludes("--for", "--driver", "--os");
  // So that "plan" can stand in for "setup" in any command line.
  plan.add_flag("-y,--yes")->group("");

  CLI::App& verify = add_command(app, options, Command::verify, "verify",
                                 "Prove that a Python's TensorFlow computes");
  auto* name = add_text(verify, "name", "NAME", options.name, "An environment from gpuready list");
  add_text(verify, "--python", "EXE", options.python,
           "Any Python; by default the active environment's")
      ->excludes(name);
  verify.add_flag("--require-gpu", options.require_gpu, "Fail unless the work runs on a GPU");

  CLI::App& list =
      add_command(app, options, Command::list, "list", "List the environments that setup made");

  CLI::App& remove =
      add_command(app, options, Command::remove, "remove", "Remove an environment that setup made");
  add_text(remove, "name", "NAME", options.name, "An environment from gpuready list");
  remove.add_flag("--cache", options.cache,
                  "Remove the kept downloads; environments go on working");
  remove.add_flag("-y,--yes", options.yes, "Do not ask");

  for (CLI::App* each : {&app, &setup, &plan, &verify, &list, &remove}) add_common(*each, options);
}

}  // namespace

Result<Options> parse_options(const Strings& arguments) {
  Options options;
  CLI::App app(
      "gpuready takes this computer from nothing to TensorFlow training on its GPU.\nStart with: "
      "gpuready setup\n",
      "gpuready");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  // Otherwise a path such as /data would be an option on Windows.
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "gpuready " GPUREADY_VERSION, "Print the version");
  add_commands(app, options);

  const auto showing = [](std::string text) {
    Options shown;
    shown.text = std::move(text);
    return shown;
  };
  try {
    app.parse(Strings(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    return showing(std::string(version.what()) + '\n');
  } catch (const CLI::CallForHelp&) {
    return showing(app.help());
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const std::string command =
        commands.empty() ? "gpuready" : "gpuready " + commands.front()->get_name();
    return bad_input(Message::verbatim(error.what()), say("See: {} --help", command));
  }
  if (options.language && !has(Strings{"en", "zh-hans", "zh-hant"}, lower(*options.language))) {
    return bad_input(say("There is no language \"{}\".", *options.language),
                     say("Choose en, zh-Hans or zh-Hant."));
  }
  return options.command == Command::show_text ? showing(app.help()) : options;
}

bool wants_json(const Strings& arguments) {
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  return std::find(arguments.begin(), end, "--json") != end;
}

}  // namespace gpuready::cli
