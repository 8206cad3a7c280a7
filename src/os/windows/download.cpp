#include "os/download.hpp"

#include <array>

#include "os/files_internal.hpp"
#include "os/windows/win32.hpp"

#include <winhttp.h>

namespace gpuready::os {
namespace {

struct InternetCloser {
  void operator()(HINTERNET handle) const { WinHttpCloseHandle(handle); }
};
using Internet = std::unique_ptr<void, InternetCloser>;

/// The installers honour HTTPS_PROXY, so it comes before the system's setting here too.
Internet open_session(bool secure, const Environment& environment) {
  const std::string setting = environment.text(secure ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (setting.empty()) {
    return Internet(
        WinHttpOpen(L"gpuready", WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, nullptr, nullptr, 0));
  }
  const std::string proxy = replace_all(replace_all(setting, "http://", ""), "/", "");
  const std::wstring bypass = internal::wide(replace_all(environment.text("NO_PROXY"), ",", ";"));
  return Internet(WinHttpOpen(L"gpuready", WINHTTP_ACCESS_TYPE_NAMED_PROXY,
                              internal::wide(proxy).c_str(),
                              bypass.empty() ? nullptr : bypass.c_str(), 0));
}

}  // namespace

Result<std::string> download(const std::string& url, const std::string& /*scratch*/,
                             const Environment& environment, const Watcher& watcher) {
  const auto failed = [&] {
    return fail(say("Cannot download {}: {}", url, internal::last_error()));
  };
  const std::wstring address = internal::wide(url);
  URL_COMPONENTS parts{};
  parts.dwStructSize = sizeof parts;
  parts.dwHostNameLength = parts.dwUrlPathLength = static_cast<DWORD>(-1);
  if (!WinHttpCrackUrl(address.c_str(), 0, 0, &parts)) return failed();
  const bool secure = parts.nScheme == INTERNET_SCHEME_HTTPS;
  const std::wstring host(parts.lpszHostName, parts.dwHostNameLength);

  const Internet session = open_session(secure, environment);
  if (!session) return failed();
  WinHttpSetTimeouts(session.get(), 20000, 20000, 60000, 60000);
  const Internet connection(WinHttpConnect(session.get(), host.c_str(), parts.nPort, 0));
  if (!connection) return failed();
  const Internet request(WinHttpOpenRequest(connection.get(), L"GET", parts.lpszUrlPath, nullptr,
                                            nullptr, nullptr, secure ? WINHTTP_FLAG_SECURE : 0));
  DWORD status = 0;
  DWORD size = sizeof status;
  if (!request || !WinHttpSendRequest(request.get(), nullptr, 0, nullptr, 0, 0, 0) ||
      !WinHttpReceiveResponse(request.get(), nullptr) ||
      !WinHttpQueryHeaders(request.get(), WINHTTP_QUERY_STATUS_CODE | WINHTTP_QUERY_FLAG_NUMBER,
                           nullptr, &status, &size, nullptr)) {
    return failed();
  }
  if (status != HTTP_STATUS_OK) {
    return fail(say("Cannot download {}: the server answered {}.", url, status));
  }

  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= largest_download) {
    TRY(check_interrupt());
    if (watcher.on_tick) watcher.on_tick();
    DWORD count = 0;
    if (!WinHttpReadData(request.get(), buffer.data(), static_cast<DWORD>(buffer.size()), &count)) {
      return failed();
    }
    if (count == 0) return bytes;
    bytes.append(buffer.data(), count);
  }
  return fail(
      say("Cannot download {}: it is larger than {}.", url, format_bytes(largest_download)));
}

}  // namespace gpuready::os
