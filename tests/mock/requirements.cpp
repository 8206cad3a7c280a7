// Answers questions about versions, markers and requirements, for a comparison with Python's
// `packaging`. Each line of the file has a kind of question and its words, with tabs between them.

#include <iostream>

#include "model/requirement.hpp"
#include "os/files.hpp"

namespace {

using namespace gpuready;

std::string flag(bool value) { return value ? "yes" : "no"; }

std::string answer(const std::vector<std::string_view>& words) {
  if (words[0] == "order") {
    const auto a = PackageVersion::parse(words[1]);
    const auto b = PackageVersion::parse(words[2]);
    return !a || !b ? "invalid" : *a < *b ? "less" : *a == *b ? "same" : "more";
  }
  if (words[0] == "allows") {
    const auto specifiers = Specifiers::parse(words[1]);
    return specifiers ? flag(specifiers->allows(words[2])) : "invalid";
  }
  const auto read = Requirement::parse(words[1]);
  if (!read) return "invalid";
  const MarkerValues values{*Version::parse(words[2]), words[3] == "windows", "x86_64",
                            std::string(words[4])};
  return join({read->name, join(read->extras, ","), read->url, flag(read->versions.allows("1.1")),
               flag(read->applies_to(values))},
              " ");
}

}  // namespace

int main(int argc, char** argv) {
  const std::string text = argc == 2 ? os::read_file(argv[1]).value_or("") : "";
  for (const std::string_view line : split(text, '\n'))
    std::cout << answer(split(line, '\t')) << '\n';
}
