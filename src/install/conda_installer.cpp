#include "install/conda_installer.hpp"

#include "base/secrets.hpp"
#include "base/url.hpp"
#include "install/conda_channel.hpp"
#include "install/extras.hpp"
#include "install/fetch.hpp"
#include "install/tools.hpp"
#include "os/files.hpp"

namespace gpuready::install {
namespace {

/// What stands for a package's channel while it is unpacked. micromamba never opens it.
constexpr std::string_view short_channel = "file:///conda";

bool has_printed(const Workshop& workshop, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(
      signs, [&](std::string_view sign) { return contains(workshop.last().transcript, sign); });
}

Result<> run_micromamba(Workshop& workshop, const std::string& micromamba,
                        const std::string& prefix, const Strings& more) {
  // `create` refuses a folder that holds our manifest; `install` takes any with a conda-meta.
  TRY(os::write_file(os::join_path(prefix, "conda-meta/history"), ""));
  Strings arguments = {micromamba,
                       "install",
                       "--yes",
                       "--no-pyc",
                       "--always-copy",
                       "--root-prefix",
                       os::join_path(workshop.cache(), "conda"),
                       "--prefix",
                       prefix};
  append(arguments, more);
  Result<> done = workshop.run(say("micromamba"), arguments);
  // Windows' errors for a list of revoked certificates that cannot be reached.
  if (done || !has_printed(workshop, {"0x80092012", "0x80092013"})) return done;
  workshop.progress().note(
      say("The list of revoked certificates cannot be reached, so micromamba goes on without it, "
          "as pip and uv do. Certificates are still checked."));
  workshop.environment().set("MAMBA_SSL_NO_REVOKE", "true");
  return workshop.run(say("micromamba"), arguments);
}

/// The channels in the user's conda settings. micromamba shows a password in one as stars.
Result<Strings> users_channels(const Workshop& workshop, const std::string& micromamba) {
  TRY_SET(const os::Outcome outcome,
          workshop.ask({micromamba, "config", "list", "channels", "--json"}));
  return parse_json(outcome.output).value_or(Value())["channels"].texts();
}

/// conda-forge alone at first, from the user's mirror of it if they list one: their other channels
/// are often dead mirrors, or hold builds that do not mix with conda-forge's.
Result<> run_on_channels(Workshop& workshop, const std::string& micromamba,
                         const std::string& prefix, Strings arguments) {
  TRY_SET(const Strings channels, users_channels(workshop, micromamba));
  const std::string* listed = find_first(channels, [](const std::string& channel) {
    return contains(channel, "conda-forge") && !contains(channel, "*");
  });
  append(arguments, {"--channel", listed != nullptr ? *listed : "conda-forge"});
  Strings alone = arguments;
  alone.emplace_back("--override-channels");
  Result<> done = run_micromamba(workshop, micromamba, prefix, alone);
  const bool has_others = channels.size() > (listed != nullptr ? 1U : 0U);
  if (done || !has_others || !has_printed(workshop, {"Could not solve"})) return done;
  workshop.progress().note(
      say("conda-forge lacks a package, so your other channels are searched too."));
  return run_micromamba(workshop, micromamba, prefix, arguments);
}

/// The channel's list of packages has tens of megabytes, and may itself be too much for the link.
/// Gives what micromamba printed, with the channel's own address in it.
Result<std::string> solve_from_copy(Workshop& workshop, const std::string& micromamba,
                                    const std::string& prefix, Strings arguments,
                                    const std::string& subdir) {
  const std::string channel = conda_forge_address(workshop.environment());
  TRY_SET(const auto copy, os::TemporaryFolder::make(workshop.conda_cache()));
  for (const std::string& part : {subdir, std::string("noarch")})
    TRY(save_repodata(workshop, channel + '/' + part,
                      os::join_path(copy.path(), part + "/repodata.json")));
  append(arguments, {"--channel", file_url(copy.path()), "--override-channels"});
  TRY(run_micromamba(workshop, micromamba, prefix, arguments));
  return replace_all(workshop.last().output, file_url(copy.path()), channel);
}

/// Under --json, micromamba's last lines are the end of a JSON object, and its errors lie inside.
Error with_logged_errors(Error error, const std::string& output) {
  const Value json = parse_json(output).value_or(Value());
  Strings errors;
  for (const Value& entry : json["log_history"].items()) {
    if (has(words("error", "critical"), entry["level"].text()))
      errors.push_back(entry["message"].text());
  }
  if (!errors.empty()) error.output = last_lines(join(errors, "\n"), 12);
  return error;
}

std::string folder_of(const std::string& url) { return url.substr(0, url.rfind('/')); }

/// Puts the package's real address into conda's record of it, for `conda list` and later installs.
Result<> record_address(const std::string& prefix, const Value& package) {
  const std::string file = os::join_path(prefix, "conda-meta/" + package["name"].text() + '-' +
                                                     package["version"].text() + '-' +
                                                     package["build"].text() + ".json");
  TRY_SET(const std::string text, os::read_file(file));
  const auto url = Url::parse(hide_secrets(package["url"].text()));
  if (!url) return {};
  const std::string channel =
      escape_url(url->scheme + "://" + url->authority() + folder_of(folder_of(url->path)));
  return os::write_file(file, replace_all(text, short_channel, channel));
}

}  // namespace

Result<Value> conda_solve(Workshop& workshop, const std::string& micromamba,
                          const std::string& prefix, const Strings& specs,
                          const std::string& subdir) {
  Strings arguments = specs;
  append(arguments, {"--dry-run", "--json", "--platform", subdir});
  const Result<> solved = run_on_channels(workshop, micromamba, prefix, arguments);
  std::string output = workshop.last().output;
  // A list that never arrives whole is taken for an empty one, and these are the only sign.
  if (!solved && has_printed(workshop, {"Retrying in", "error (18)", "error (56)", "error (92)"})) {
    TRY_SET(output, solve_from_copy(workshop, micromamba, prefix, arguments, subdir));
  } else if (!solved) {
    return fail(with_logged_errors(solved.error(), output));
  }
  Value actions = parse_json(output).value_or(Value())["actions"];
  if (actions["LINK"].items().empty())
    return fail(say("micromamba did not say which packages it chose."));
  return actions;
}

Result<> conda_unpack(Workshop& workshop, const std::string& micromamba, const std::string& prefix,
                      const std::string& list) {
  return run_micromamba(workshop, micromamba, prefix, {"--offline", "--file", list});
}

Result<> conda_install(Workshop& workshop, const std::string& micromamba, const std::string& prefix,
                       const Strings& specs) {
  TRY_SET(const Value actions,
          conda_solve(workshop, micromamba, prefix, specs, conda_subdir(own_platform())));
  const auto cached = [&](const Value& package) {
    return os::join_path(workshop.conda_cache(), os::file_name(package["fn"].text()));
  };
  const std::string channel = conda_forge_address(workshop.environment());
  std::vector<WantedFile> wanted;
  for (const Value& package : actions["FETCH"].items()) {
    const std::string url = with_login_of(channel, package["url"].text());
    if (Url::parse(url)) wanted.push_back({url, package["sha256"].text(), cached(package)});
  }
  TRY(fetch_all(workshop, wanted));
  if (!std::ranges::all_of(wanted, os::is_file, &WantedFile::file) ||
      wanted.size() < actions["FETCH"].items().size())
    return run_on_channels(workshop, micromamba, prefix, specs);

  Strings lines = {"@EXPLICIT"};
  for (const Value& package : actions["LINK"].items()) {
    // Any other package is unpacked already, under its real address.
    const std::string url =
        os::is_file(cached(package))
            ? join({std::string(short_channel), package["subdir"].text(), package["fn"].text()},
                   "/")
            : package["url"].text();
    const std::string& sha256 = package["sha256"].text();
    lines.push_back(url + (sha256.empty() ? '#' + package["md5"].text() : "#sha256:" + sha256));
  }
  TRY(os::write_file(os::join_path(workshop.scratch(), "conda.txt"), join(lines, "\n") + '\n'));
  TRY(conda_unpack(workshop, micromamba, prefix, "conda.txt"));
  for (const Value& package : actions["LINK"].items()) TRY(record_address(prefix, package));
  return {};
}

}  // namespace gpuready::install
