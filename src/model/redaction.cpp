#include "model/redaction.hpp"

#include "base/encoding.hpp"
#include "base/secrets.hpp"
#include "base/url.hpp"
#include "base/words.hpp"

namespace gpuready {
namespace {

/// A user may be called nvidia or python. These words name nobody, and doctor's rules go by them.
constexpr std::string_view common_words =
    " nvidia cuda cudnn python lib lib64 library bin usr local site packages tensorflow keras "
    "torch pytorch "
    "jax conda miniconda anaconda windows system system32 linux wsl gpu cpu gpuready program "
    "files ";

constexpr std::string_view name_separators = ".-_ \\@";

struct NameToHide {
  /// In lower case.
  std::string spelling;
  std::string_view stand_in;
};

void add_spellings(const std::string& name, std::string_view stand_in,
                   std::vector<NameToHide>& names) {
  std::string spaced = name;
  std::ranges::replace_if(
      spaced,
      [](char c) {
        return contains(name_separators, {&c, 1});
      },
      ' ');
  Strings spellings = {name, escape_url(name)};
  for (const char* separator : {"", ".", "-", "_", " "})
    spellings.push_back(replace_all(spaced, " ", separator));
  // A person's first and last name, but not the "node" of a host "node-7".
  for (const std::string_view part : split(spaced, ' ')) {
    if (stand_in == "USER" && part.size() > 2) spellings.emplace_back(part);
  }
  // Windows' short name for a folder.
  for (const char* number : {"~1", "~2"})
    spellings.push_back(replace_all(replace_all(name, " ", ""), ".", "").substr(0, 6) + number);
  for (const std::string& one : spellings) {
    if (!name.empty() && is_utf8(one) && !contains(common_words, ' ' + lower(one) + ' '))
      names.push_back({lower(one), stand_in});
  }
}

std::string without_name(const std::string& text, const NameToHide& name) {
  const std::string& sought = name.spelling;
  // A short name, or a part of a common word, counts only between characters that are no letters.
  const bool counts_anywhere = sought.size() >= 5 && !contains(common_words, sought);
  const std::string lowered = lower(text);
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && lowered[at] >= 'a' && lowered[at] <= 'z';
  };
  std::string result;
  std::size_t done = 0;
  for (auto at = lowered.find(sought); at != std::string::npos;
       at = lowered.find(sought, std::max(done, at + 1))) {
    if (!counts_anywhere && (is_letter(at - 1) || is_letter(at + sought.size()))) continue;
    result.append(text, done, at - done).append(name.stand_in);
    done = at + sought.size();
  }
  return result.append(text, done);
}

std::string without_home_names(std::string text) {
  for (const std::string parent : {"/home/", "/users/", "\\users\\", "\\home\\"}) {
    for (auto at = lower(text).find(parent); at != std::string::npos;
         at = lower(text).find(parent, at + 1)) {
      const std::size_t start = at + parent.size();
      text.replace(start, text.find_first_of("/\\:;\"", start) - start, "USER");
    }
  }
  return text;
}

}  // namespace

Value redact(const Value& json, const Strings& users, const Strings& hosts) {
  std::vector<NameToHide> names;
  for (const std::string& host : hosts) add_spellings(host, "HOST", names);
  for (const std::string& user : users) add_spellings(user, "USER", names);
  // A host of digits alone, or the first number of its address, would be found in every version.
  std::erase_if(names, [](const NameToHide& one) {
    return one.spelling.size() < 6 &&
           one.spelling.find_first_not_of("0123456789. -_") == std::string::npos;
  });
  std::ranges::stable_sort(names, std::greater(),
                           [](const NameToHide& one) { return one.spelling.size(); });

  return change_texts(json, [&](std::string_view key, const std::string& given) {
    // These hold gpuready's own words, which a user or a host may happen to be called.
    if (has(words("gpuready", "os", "kind", "state", "vendor", "framework", "architecture", "place",
                  "condition", "need"),
            key))
      return given;
    std::string text = hide_secrets(given);
    for (const NameToHide& name : names) text = without_name(text, name);
    return without_home_names(text);
  });
}

}  // namespace gpuready
