#include "base/quoting.hpp"

namespace gpuready {
namespace {

bool is_plain(std::string_view word, Shell shell) {
  const bool on_windows = shell == Shell::cmd || shell == Shell::powershell;
  const std::string_view harmless = on_windows ? "-_./:\\" : "-_./:";
  return !word.empty() && std::all_of(word.begin(), word.end(), [&](char c) {
    return is_alphanumeric(c) || harmless.find(c) != std::string_view::npos;
  });
}

}  // namespace

std::string quote(std::string_view word, Shell shell) {
  std::string text(word);
  if (is_plain(word, shell)) return text;
  switch (shell) {
    case Shell::cmd: return '"' + replace_all(replace_all(text, "\"", "\"\""), "%", "\"^%\"") + '"';
    case Shell::powershell:
      // PowerShell takes typographic single quotes for plain ones.
      for (const std::string mark : {"'", "‘", "’", "‚", "‛"})
        text = replace_all(text, mark, mark + mark);
      break;
    case Shell::fish: text = replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"); break;
    case Shell::csh: text = replace_all(replace_all(text, "'", "'\\''"), "!", "\\!"); break;
    case Shell::posix: text = replace_all(text, "'", "'\\''"); break;
  }
  return '\'' + text + '\'';
}

std::string command_line(const Strings& words, Shell shell) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(quote(word, shell));
  const bool needs_call = shell == Shell::powershell && !words.empty() && quoted[0] != words[0];
  return (needs_call ? "& " : "") + join(quoted, " ");
}

}  // namespace gpuready
