// Windows 10 has bcryptprimitives.dll and Wine 8 does not, so no recent Rust program starts there.
// With this one function in its place, the real uv.exe runs.

#include <cstddef>

extern "C" unsigned char SystemFunction036(void* buffer, unsigned long size);  // RtlGenRandom

extern "C" int ProcessPrng(void* buffer, std::size_t size) {
  return SystemFunction036(buffer, static_cast<unsigned long>(size));
}
