#include "os/windows/win32.hpp"

#include <array>

#include "os/files.hpp"

namespace gpuready::os::internal {

std::wstring wide(std::string_view utf8) {
  std::wstring text(utf8.size(), 0);
  const int size = static_cast<int>(utf8.size());
  text.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size)));
  return text;
}

std::string narrow(std::wstring_view utf16) {
  std::string text(utf16.size() * 3, 0);
  text.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, utf16.data(), static_cast<int>(utf16.size()), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

std::wstring long_path(const std::string& path) {
  const std::string full = absolute_path(path);
  if (full.empty() || full.starts_with(R"(\\?\)") || full.starts_with(R"(\\.\)")) return wide(full);
  return wide(full.starts_with(R"(\\)") ? R"(\\?\UNC)" + full.substr(1) : R"(\\?\)" + full);
}

std::string error_text(DWORD code) {
  std::array<wchar_t, 512> text{};
  // WinHTTP keeps the texts of its own errors.
  const DWORD flags =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_FROM_HMODULE | FORMAT_MESSAGE_IGNORE_INSERTS;
  FormatMessageW(flags, GetModuleHandleW(L"winhttp.dll"), code, 0, text.data(),
                 static_cast<DWORD>(text.size()), nullptr);
  const std::string words(trim(narrow(text.data())));
  return words.empty() ? "Windows error " + std::to_string(code) : words;
}

bool write_all(HANDLE handle, std::string_view bytes) {
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto size = static_cast<DWORD>(std::min<std::uint64_t>(bytes.size(), mebibyte));
    if (!WriteFile(handle, bytes.data(), size, &written, nullptr)) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace gpuready::os::internal
