#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/text.hpp"

namespace gpuready::binary {

struct SharedLibrary {
  /// An ELF file's SONAME, by which the loader recognises it. Empty for a DLL.
  std::string soname;
  /// The libraries that the loader must find before this one loads.
  Strings needed;
};

/// Each refuses a file that is cut short, or is not for a 64-bit system.
Result<SharedLibrary> read_elf(std::string_view file);
Result<SharedLibrary> read_pe(std::string_view file);

}  // namespace gpuready::binary
