#include "os/rights.hpp"

#include "os/windows/own_folder.hpp"

#include <array>

#include "os/windows/win32.hpp"
// It needs windows.h first.
#include <sddl.h>

namespace gpuready::os::internal {
namespace {

/// Empty if it cannot be read. "The owner" would not do: under elevation that is a group.
std::wstring sid_of_this_user() {
  HANDLE opened = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened)) return {};
  const Handle token = own(opened);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
  DWORD size = user.size();
  wchar_t* text = nullptr;
  if (!GetTokenInformation(token.get(), TokenUser, user.data(), size, &size) ||
      !ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text))
    return {};
  std::wstring sid = text;
  LocalFree(text);
  return sid;
}

/// Null if it cannot be made. The system and administrators keep their rights.
std::shared_ptr<void> rights_of_this_user() {
  const std::wstring rights =
      L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;" + sid_of_this_user() + L")";
  void* descriptor = nullptr;
  ConvertStringSecurityDescriptorToSecurityDescriptorW(rights.c_str(), SDDL_REVISION_1, &descriptor,
                                                       nullptr);
  return {descriptor, LocalFree};
}

}  // namespace

bool make_folder_for_this_user(const std::string& folder) {
  const auto rights = rights_of_this_user();
  SECURITY_ATTRIBUTES attributes{sizeof attributes, rights.get(), FALSE};
  return rights && CreateDirectoryW(long_path(folder).c_str(), &attributes) != 0;
}

}  // namespace gpuready::os::internal

namespace gpuready::os {

using internal::long_path;

bool copy_rights(const std::string& from, const std::string& to) {
  constexpr SECURITY_INFORMATION parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
  const std::wstring source = long_path(from);
  const std::wstring target = long_path(to);
  DWORD size = 0;
  GetFileSecurityW(source.c_str(), parts, nullptr, 0, &size);
  std::vector<char> rights(size);
  const bool has_rights = GetFileSecurityW(source.c_str(), parts, rights.data(), size, &size) &&
                          SetFileSecurityW(target.c_str(), parts, rights.data());
  const auto file = internal::own(CreateFileW(source.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                              nullptr, OPEN_EXISTING, 0, nullptr));
  BY_HANDLE_FILE_INFORMATION facts{};
  return has_rights && file && GetFileInformationByHandle(file.get(), &facts) &&
         facts.nNumberOfLinks == 1 && SetFileAttributesW(target.c_str(), facts.dwFileAttributes);
}

void copy_time(const std::string& from, const std::string& to) {
  WIN32_FILE_ATTRIBUTE_DATA data{};
  const auto file = internal::own(CreateFileW(long_path(to).c_str(), FILE_WRITE_ATTRIBUTES,
                                              FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                              OPEN_EXISTING, 0, nullptr));
  if (file && GetFileAttributesExW(long_path(from).c_str(), GetFileExInfoStandard, &data))
    SetFileTime(file.get(), nullptr, nullptr, &data.ftLastWriteTime);
}

void make_private(const std::string& path) {
  if (const auto rights = internal::rights_of_this_user())
    SetFileSecurityW(long_path(path).c_str(), DACL_SECURITY_INFORMATION, rights.get());
}

// An elevated program runs as the same user.
void give_to_owner_of(const std::string& /*folder*/, const std::string& /*path*/) {}

ReadableLike::ReadableLike(const std::string& /*folder*/) {}
ReadableLike::~ReadableLike() = default;

}  // namespace gpuready::os
