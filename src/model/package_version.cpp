#include "model/package_version.hpp"

#include <tuple>

#include "base/words.hpp"

namespace gpuready {
namespace {

using Number = PackageVersion::Number;

/// Takes the parts of a version from the front of its text.
struct VersionText {
  std::string_view rest;

  bool take(std::string_view start) {
    const bool found = rest.starts_with(start);
    if (found) rest.remove_prefix(start.size());
    return found;
  }

  bool take_separator() { return take(".") || take("-") || take("_"); }

  std::optional<Number> take_number() {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    const auto number = parse_number(digits);
    if (number) rest.remove_prefix(digits.size());
    return number;
  }

  /// A number directly after `mark`. Takes nothing otherwise.
  std::optional<Number> take_number_after(std::string_view mark) {
    VersionText ahead = *this;
    const auto number = ahead.take(mark) ? ahead.take_number() : std::nullopt;
    if (number) *this = ahead;
    return number;
  }

  /// Such as ".post1", "rc" or "-dev_2", for one of these words.
  std::optional<Number> take_part(std::initializer_list<std::string_view> spellings) {
    VersionText ahead = *this;
    ahead.take_separator();
    if (std::ranges::none_of(spellings, [&](std::string_view one) { return ahead.take(one); }))
      return std::nullopt;
    ahead.take_separator();
    *this = ahead;
    return take_number().value_or(0);
  }
};

/// Whether the first `count` numbers are the same, with zeros for those that are missing.
bool has_same_start(const PackageVersion& a, const PackageVersion& b, std::size_t count) {
  std::vector<Number> first = a.release;
  std::vector<Number> second = b.release;
  first.resize(count);
  second.resize(count);
  return a.epoch == b.epoch && first == second;
}

auto sort_key(const PackageVersion& version) {
  std::vector<Number> release = version.release;
  while (!release.empty() && release.back() == 0) release.pop_back();
  // 1.0.dev1 comes before 1.0a1, and that before 1.0.
  const char stage = version.dev && !version.post ? ' ' : 'z';
  std::vector<std::tuple<std::optional<Number>, std::string>> local;
  for (const std::string& part : version.local)
    local.emplace_back(parse_number(part), parse_number(part) ? "" : part);
  return std::tuple(version.epoch, release, version.pre.value_or(std::pair(stage, Number{0})),
                    version.post, !version.dev, version.dev, local);
}

/// "<2" does not allow 2.0rc1.
bool is_earlier(const PackageVersion& have, PackageVersion limit) {
  if (!limit.pre && !limit.dev) limit.dev = 0;
  return have < limit;
}

/// ">2" does not allow 2.0.post1.
bool is_later(PackageVersion have, const PackageVersion& limit) {
  if (have.post && !limit.post) {
    have.post.reset();
    have.dev.reset();
    if (have == limit) return false;
    have.post = 0;
  }
  return have > limit;
}

}  // namespace

std::optional<PackageVersion> PackageVersion::parse(std::string_view text) {
  const std::string lowered = lower(trim(text));
  VersionText reader{lowered};
  PackageVersion version;
  reader.take("v");
  auto number = reader.take_number();
  if (number && reader.take("!")) version.epoch = *std::exchange(number, reader.take_number());
  for (; number; number = reader.take_number_after(".")) version.release.push_back(*number);

  if (const auto alpha = reader.take_part({"alpha", "a"})) {
    version.pre = {'a', *alpha};
  } else if (const auto beta = reader.take_part({"beta", "b"})) {
    version.pre = {'b', *beta};
  } else if (const auto candidate = reader.take_part({"preview", "pre", "rc", "c"})) {
    version.pre = {'r', *candidate};
  }
  version.post = reader.take_number_after("-");
  if (!version.post) version.post = reader.take_part({"post", "rev", "r"});
  version.dev = reader.take_part({"dev"});

  for (bool more = reader.take("+"); more; more = reader.take_separator()) {
    const std::string part(reader.rest.begin(),
                           std::ranges::find_if_not(reader.rest, is_alphanumeric));
    if (part.empty()) return std::nullopt;
    reader.take(part);
    version.local.push_back(part);
  }
  if (version.release.empty() || !reader.rest.empty()) return std::nullopt;
  return version;
}

std::weak_ordering PackageVersion::operator<=>(const PackageVersion& other) const {
  return sort_key(*this) <=> sort_key(other);
}

std::optional<Specifier> Specifier::parse(std::string_view written) {
  written = trim(written);
  constexpr auto comparisons = words("===", "==", "!=", "~=", "<=", ">=", "<", ">");
  const auto* sign =
      find_first(comparisons, [&](std::string_view one) { return written.starts_with(one); });
  if (sign == nullptr) return std::nullopt;
  const std::string text(trim(written.substr(sign->size())));
  if (text.empty() || text.find_first_of(" \t;)") != std::string::npos) return std::nullopt;
  if (*sign == "===") return Specifier{"===", text, PackageVersion::parse(text)};

  const bool is_series = text.ends_with(".*");
  const bool is_equality = *sign == "==" || *sign == "!=";
  const auto version = PackageVersion::parse(text.substr(0, text.size() - (is_series ? 2 : 0)));
  if (!version || (!is_equality && (is_series || !version->local.empty()))) return std::nullopt;
  const bool is_final = !version->pre && !version->post && !version->dev && version->local.empty();
  if ((is_series && !is_final) || (*sign == "~=" && version->release.size() < 2))
    return std::nullopt;
  return Specifier{std::string(*sign), text, version};
}

bool Specifier::allows(std::string_view candidate) const {
  if (comparison == "===") return lower(candidate) == lower(text);
  auto have = PackageVersion::parse(candidate);
  if (!have) return false;
  const PackageVersion& limit = *version;
  if (limit.local.empty()) have->local.clear();

  if (comparison == "<") return is_earlier(*have, limit);
  if (comparison == ">") return is_later(*have, limit);
  if (comparison == "<=") return *have <= limit;
  if (comparison == ">=") return *have >= limit;
  if (comparison == "~=")
    return *have >= limit && has_same_start(*have, limit, limit.release.size() - 1);
  const bool is_equal =
      text.ends_with('*') ? has_same_start(*have, limit, limit.release.size()) : *have == limit;
  return is_equal == (comparison == "==");
}

std::optional<Specifiers> Specifiers::parse(std::string_view text) {
  Specifiers specifiers;
  for (const std::string_view clause : split(text, ',')) {
    if (trim(clause).empty()) continue;
    const auto one = Specifier::parse(clause);
    if (!one) return std::nullopt;
    specifiers.all.push_back(*one);
  }
  return specifiers;
}

bool Specifiers::allows(std::string_view version) const {
  return std::ranges::all_of(all, [&](const Specifier& one) { return one.allows(version); });
}

bool Specifiers::overlaps(const Specifiers& other) const {
  // If they do, the overlap starts at zero, at a version that they name, or just after one.
  Strings starts = {"0"};
  for (const Specifiers* side : {this, &other}) {
    for (const Specifier& one : side->all) {
      const std::string text = replace_all(one.text, ".*", "");
      starts.push_back(text);
      if (!one.version) continue;
      std::string before;
      for (const Number number : one.version->release) {
        starts.push_back(before + std::to_string(number + 1));
        before += std::to_string(number) + '.';
      }
      starts.push_back(before + "0.0.0.1");
    }
  }
  return std::ranges::any_of(
      starts, [&](const std::string& one) { return allows(one) && other.allows(one); });
}

std::string Specifiers::str() const {
  Strings clauses;
  for (const Specifier& one : all) clauses.push_back(one.comparison + one.text);
  return join(clauses, ",");
}

bool allows(std::string_view specifiers, std::string_view version) {
  const auto parsed = Specifiers::parse(specifiers);
  return parsed && parsed->allows(version);
}

}  // namespace gpuready
