#include "binary/bytes.hpp"
#include "binary/shared_library.hpp"

namespace gpuready::binary {
namespace {

constexpr std::uint64_t pt_load = 1;
constexpr std::uint64_t pt_dynamic = 2;
constexpr std::uint64_t dt_needed = 1;
constexpr std::uint64_t dt_strtab = 5;
constexpr std::uint64_t dt_soname = 14;
constexpr std::uint64_t dynamic_entry_size = 16;
constexpr std::size_t most_entries = 4096;

struct Segment {
  std::uint64_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

std::vector<Segment> read_segments(Bytes& bytes) {
  std::vector<Segment> segments;
  for (std::uint64_t i = 0; i < bytes.u16(56) && !bytes.damaged(); ++i) {
    const std::uint64_t at = bytes.u64(32) + i * bytes.u16(54);
    const Segment segment{bytes.u32(at), bytes.u64(at + 8), bytes.u64(at + 16), bytes.u64(at + 32)};
    if (segment.type == pt_load) bytes.slice(segment.offset, segment.size);
    segments.push_back(segment);
  }
  return segments;
}

}  // namespace

Result<SharedLibrary> read_elf(std::string_view file) {
  if (!file.starts_with("\177ELF\2\1")) return fail(say("it is not a 64-bit Linux library"));
  Bytes bytes(file);
  const std::vector<Segment> segments = read_segments(bytes);
  const Segment* dynamic =
      find_first(segments, [](const Segment& s) { return s.type == pt_dynamic; });

  std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
  std::uint64_t strings = 0;
  for (std::uint64_t at = 0; dynamic != nullptr && at < dynamic->size; at += dynamic_entry_size) {
    const std::uint64_t tag = bytes.u64(dynamic->offset + at);
    if (tag == 0 || entries.size() == most_entries) break;
    entries.emplace_back(tag, bytes.u64(dynamic->offset + at + 8));
    if (tag == dt_strtab) strings = entries.back().second;
  }
  const Segment* holder = find_first(segments, [&](const Segment& s) {
    return s.type == pt_load && strings >= s.address && strings - s.address < s.size;
  });

  SharedLibrary library;
  for (const auto& [tag, value] : entries) {
    if (holder == nullptr || (tag != dt_needed && tag != dt_soname)) continue;
    const std::string name(bytes.name(strings - holder->address + holder->offset + value));
    (tag == dt_needed ? library.needed.emplace_back() : library.soname) = name;
  }
  if (bytes.damaged() || dynamic == nullptr || holder == nullptr) {
    return fail(say("it is damaged or cut short"));
  }
  return library;
}

}  // namespace gpuready::binary
