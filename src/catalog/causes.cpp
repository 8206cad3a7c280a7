#include "catalog/causes.hpp"

#include <stdexcept>

#include "base/resource.hpp"

namespace gpuready::catalog {
namespace {

Message words_of(const Value& field) { return {field.text(), {}}; }

std::vector<Cause> read_causes() {
  const Value file = parse_toml(resource("causes.toml")).value();
  std::vector<Cause> all;
  for (const Value& row : file["cause"].items()) {
    const Fix usual = fix_of(row["fix"], row["run"]);
    all.push_back(
        {row["id"].text(), words_of(row["title"]), words_of(row["meaning"]), usual,
         row["windows_fix"].is_null() ? usual : fix_of(row["windows_fix"], row["windows_run"]),
         row["other_fix"].is_null() ? std::nullopt
                                    : std::optional(fix_of(row["other_fix"], row["other_run"]))});
  }
  return all;
}

}  // namespace

Fix fix_of(const Value& summary, const Value& commands) {
  Fix fix{words_of(summary), {}};
  for (const Value& command : commands.items()) {
    const auto pieces = split(command.text(), ' ');
    fix.commands.emplace_back(pieces.begin(), pieces.end());
  }
  return fix;
}

const std::vector<Cause>& causes() {
  static const std::vector<Cause> all = read_causes();
  return all;
}

const Cause* find_cause(std::string_view id) {
  return find_first(causes(), [&](const Cause& each) { return each.id == id; });
}

const Cause& cause(std::string_view id) {
  const Cause* found = find_cause(id);
  if (found == nullptr) throw std::out_of_range("no cause is named " + std::string(id));
  return *found;
}

}  // namespace gpuready::catalog
