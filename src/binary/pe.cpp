#include "binary/bytes.hpp"
#include "binary/shared_library.hpp"

namespace gpuready::binary {
namespace {

constexpr std::uint64_t pe32_plus = 0x20B;
constexpr std::uint64_t section_header_size = 40;
constexpr std::uint64_t import_entry_size = 20;
constexpr std::size_t most_imports = 4096;

struct Section {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
};

}  // namespace

Result<SharedLibrary> read_pe(std::string_view file) {
  Bytes bytes(file);
  const std::uint64_t header = bytes.u32(0x3C);
  const std::uint64_t optional_header = header + 24;
  if (!file.starts_with("MZ") || bytes.slice(header, 2) != "PE" ||
      bytes.u16(optional_header) != pe32_plus) {
    return fail(say("it is not a 64-bit Windows library"));
  }

  std::vector<Section> sections;
  for (std::uint64_t i = 0; i < bytes.u16(header + 6) && !bytes.damaged(); ++i) {
    const std::uint64_t at = optional_header + bytes.u16(header + 20) + i * section_header_size;
    sections.push_back({bytes.u32(at + 12), bytes.u32(at + 16), bytes.u32(at + 20)});
    bytes.slice(sections.back().offset, sections.back().size);
  }
  const auto offset_of = [&](std::uint64_t address) -> std::uint64_t {
    const Section* holder = find_first(sections, [&](const Section& s) {
      return address >= s.address && address - s.address < s.size;
    });
    return holder != nullptr ? address - holder->address + holder->offset : file.size();
  };

  SharedLibrary library;
  const std::uint64_t imports = bytes.u32(optional_header + 120);
  for (std::uint64_t i = 0; imports != 0 && i < most_imports; ++i) {
    const std::uint64_t name = bytes.u32(offset_of(imports) + i * import_entry_size + 12);
    if (name == 0) break;
    library.needed.emplace_back(bytes.name(offset_of(name)));
  }
  if (bytes.damaged()) return fail(say("it is damaged or cut short"));
  return library;
}

}  // namespace gpuready::binary
