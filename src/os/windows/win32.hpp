#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace gpuready::os::internal {

std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);
/// The `\\?\` form, to which the limit of 260 characters does not apply.
std::wstring long_path(const std::string& path);
std::string error_text(DWORD code);

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for either of the two values by which Windows reports failure.
inline Handle own(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

bool write_all(HANDLE handle, std::string_view bytes);

/// The longest path that Windows has, in UTF-16 units.
constexpr DWORD longest_path = 32768;

}  // namespace gpuready::os::internal
