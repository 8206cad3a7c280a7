#include "base/secrets.hpp"
#include "os/files.hpp"
#include "os/transfer.hpp"

namespace gpuready::os {
namespace internal {
namespace {

/// A password in the address must not be on a command line, where every user can read it. So each
/// program gets the address in `note`, a file in a private folder.
Result<Strings> curl_arguments(const std::string& curl, const Transfer& wanted,
                               const std::string& note, const std::string& certificates) {
  const std::string url = replace_all(replace_all(wanted.url, "\\", "%5C"), "\"", "%22");
  TRY(write_file(note, "url = \"" + replace_all(url, " ", "%20") + "\"\n"));
  Strings arguments = {curl, "--fail", "--silent", "--show-error", "--location", "--globoff"};
  append(arguments, {"--no-buffer", "--netrc-optional", "--proto", "=http,https"});
  append(arguments, {"--write-out", "%{http_code} %{http_connect}"});
  append(arguments, {"--config", note, "--output", wanted.file});
  if (wanted.first_bytes > 0) {
    append(arguments, {"--range", "0-" + std::to_string(wanted.first_bytes - 1)});
  } else {
    append(arguments, {"--continue-at", "-"});
  }
  if (is_file(certificates)) append(arguments, {"--cacert", certificates});
  return arguments;
}

Result<Strings> wget_arguments(const std::string& wget, const Transfer& wanted,
                               const std::string& note, const std::string& certificates) {
  TRY(write_file(note, wanted.url + '\n'));
  Strings arguments = {wget, "--tries=1", "--continue", "-O", wanted.file, "--input-file", note};
  if (is_file(certificates)) arguments.push_back("--ca-certificate=" + certificates);
  return arguments;
}

Message last_words(const Outcome& outcome, std::string_view lead) {
  const std::string_view text = outcome.transcript;
  const auto at = text.rfind(lead);
  if (at == std::string_view::npos) return to_message(hide_secrets(last_lines(text, 1)));
  return to_message(hide_secrets(split(text.substr(at), '\n').front()));
}

/// The codes are those of each program's manual.
Result<Reply> curl_reply(const Outcome& outcome) {
  const auto statuses = split(outcome.output, ' ');
  for (const std::string_view word : {statuses.back(), statuses.front()}) {
    const std::uint64_t status = parse_number(word).value_or(0);
    if (status >= 400) return Reply{Reply::Kind::refused, status};
  }
  if (outcome.exit.succeeded()) return Reply();
  const Message cause = last_words(outcome, "curl: (");
  switch (outcome.exit.code) {
    case 23: return fail(say("Cannot save a download: {}", cause), say("The disk may be full."));
    case 33: return Reply{Reply::Kind::cannot_resume, 0, cause};
    case 51:
    case 60: return Reply{Reply::Kind::untrusted};
    default: return Reply{Reply::Kind::broken, 0, cause};
  }
}

Result<Reply> wget_reply(const Outcome& outcome) {
  if (outcome.exit.succeeded()) return Reply();
  const Message cause = last_words(outcome, "failed: ");
  const std::string error = last_words(outcome, "ERROR ").str();
  if (const auto status = parse_number(replace_all(split(error, ':').front(), "ERROR ", "")))
    return Reply{Reply::Kind::refused, *status};
  switch (outcome.exit.code) {
    case 3: return fail(say("Cannot save a download: {}", cause), say("The disk may be full."));
    case 5: return Reply{Reply::Kind::untrusted};
    case 6: return Reply{Reply::Kind::refused, 401};
    default: return Reply{Reply::Kind::broken, 0, cause};
  }
}

}  // namespace

Result<Reply> transfer(const Transfer& wanted, const Environment& environment,
                       const std::function<bool(std::uint64_t)>& go_on) {
  const auto curl = find_program("curl", environment);
  const auto program = curl ? curl : find_program("wget", environment);
  if (!program) return fail(say("Nothing can be downloaded: neither curl nor wget is installed."));
  TRY_SET(const TemporaryFolder folder, TemporaryFolder::make(parent_path(wanted.file)));
  Command command{{}, environment, {}, std::nullopt};
  command.environment.set("LC_ALL", "C");
  TRY_SET(command.arguments, (curl ? curl_arguments : wget_arguments)(
                                 *program, wanted, join_path(folder.path(), "address"),
                                 environment.text("SSL_CERT_FILE")));
  TRY_SET(const Outcome outcome,
          run(command, {{}, [&] { return go_on(size_of_file(wanted.file)); }}));
  if (outcome.exit.kind == Exit::Kind::timed_out) return Reply{Reply::Kind::stopped};
  return curl ? curl_reply(outcome) : wget_reply(outcome);
}

}  // namespace internal

std::string system_certificates() {
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (const auto text = read_file(file)) return *text;
  }
  return {};
}

SystemProxy system_proxy() { return {}; }

}  // namespace gpuready::os
