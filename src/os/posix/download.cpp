#include "os/download.hpp"

#include "os/files.hpp"

namespace gpuready::os {

Result<std::string> download(const std::string& url, const std::string& scratch,
                             const Environment& environment, const Watcher& watcher) {
  const std::string file = join_path(scratch, "download");
  Command command{{}, environment, scratch, std::nullopt};
  if (const auto curl = find_program("curl", environment)) {
    command.arguments = {*curl, "--fail", "--silent", "--show-error", "--location", "--globoff"};
    append(command.arguments,
           {"--connect-timeout", "20", "--speed-limit", "1", "--speed-time", "60"});
    append(command.arguments, {"--max-filesize", std::to_string(largest_download)});
    append(command.arguments, {"--output", file, "--url", url});
  } else if (const auto wget = find_program("wget", environment)) {
    command.arguments = {*wget, "--no-verbose", "--timeout=60", "--tries=1", "-O", file, "--", url};
  } else {
    return fail(say("Cannot download {}: neither curl nor wget is installed.", url));
  }
  TRY_SET(const Outcome outcome, run(command, {{}, watcher.on_tick}));
  if (!outcome.exit.succeeded()) {
    return fail(say("Cannot download {}: {}", url, last_lines(outcome.transcript, 1)));
  }
  TRY_SET(const MappedFile fetched, MappedFile::open(file));
  return std::string(fetched.bytes());
}

}  // namespace gpuready::os
