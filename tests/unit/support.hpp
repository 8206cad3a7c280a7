#pragma once

#include <gtest/gtest.h>

#include <ostream>

#include "base/version.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace gpuready {

inline std::ostream& operator<<(std::ostream& out, const Version& version) {
  return out << version.str();
}

inline Version v(std::string_view text) { return Version::parse(text).value(); }

/// The message and the hint of a result that must have failed.
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message.str() + " " + result.error().hint.str();
}

inline testing::AssertionResult mentions(const std::string& text, std::string_view piece) {
  if (contains(text, piece)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << piece << "\" is not in: " << text;
}

/// A file that the build put beside the tests.
inline std::string built(std::string_view name) {
  return os::join_path(os::parent_path(os::this_program()), name);
}

/// "leaf" is libleaf.so.1 or leaf.dll.
inline std::string library_name(const std::string& stem) {
  return os::platform().is_windows ? stem + ".dll" : "lib" + stem + ".so.1";
}

inline std::string fixture_library(const std::string& stem) {
  return os::read_file(built("fixtures/" + library_name(stem))).value();
}

/// Each test gets an empty folder with an awkward name.
class InFolder : public testing::Test {
 protected:
  std::string path(std::string_view relative = "") const { return os::join_path(root_, relative); }
  void put(std::string_view relative, std::string_view text = "") const {
    ASSERT_TRUE(os::write_file(path(relative), text, os::Access::program));
  }

 private:
  os::TemporaryFolder folder_ = os::TemporaryFolder::make(os::system_temporary_folder()).value();
  std::string root_ = os::join_path(folder_.path(), "测试 folder");
};

}  // namespace gpuready
