#include "install/lock.hpp"

#include "base/sha256.hpp"
#include "install/layout.hpp"
#include "install/wheel_file.hpp"
#include "model/requirement.hpp"
#include "model/stored.hpp"

namespace gpuready::install {
namespace {

constexpr int lock_format = 1;

/// conda-meta has a file for each package, called NAME-VERSION-BUILD.json. Only NAME has dashes.
Strings conda_packages(const std::string& prefix) {
  Strings specs;
  for (std::string spec : os::names_in(os::join_path(prefix, "conda-meta"))) {
    if (!spec.ends_with(".json") || std::count(spec.begin(), spec.end(), '-') < 2) continue;
    spec.resize(spec.rfind('.'));
    spec[spec.rfind('-')] = '=';
    spec[spec.rfind('-')] = '=';
    specs.push_back(spec);
  }
  return specs;
}

/// A lock comes from elsewhere and its entries go on an installer's command line, so nothing that
/// could be an option, a path or a URL is let through.
Result<Strings> exact_specs(const Value& list) {
  const auto is_plain = [](char c) { return is_alphanumeric(c) || contains("._-+!=", {&c, 1}); };
  for (const Value& item : list.items()) {
    const std::string& spec = item.text();
    if (std::count(spec.begin(), spec.end(), '=') != 2 || spec.starts_with('-') ||
        !std::all_of(spec.begin(), spec.end(), is_plain)) {
      return bad_input(
          say("\"{}\" in it is not a package with an exact version", spec.substr(0, 100)));
    }
  }
  return list.texts();
}

}  // namespace

Result<Lock> lock_from_json(const Value& json) {
  TRY(check_stored_document(json, "lock", lock_format));
  Lock lock;
  TRY_SET(lock.plan, plan_from_json(json["plan"]));
  TRY_SET(lock.conda, exact_specs(json["conda"]));
  TRY_SET(lock.pip, exact_specs(json["pip"]));
  lock.wheel_sha256 = json["wheel_sha256"].text();
  if (!find_first(lock.pip,
                  [&](const std::string& pin) { return package_name(pin) == lock.plan.package; })) {
    return bad_input(say("its packages do not include {}", lock.plan.package));
  }
  return lock;
}

Strings package_entries(const std::string& prefix, const Plan& plan) {
  Strings entries = os::names_in(os::join_path(prefix, layout::site_packages(plan)));
  std::erase(entries, "__pycache__");
  return entries;
}

Strings installed_packages(const std::string& prefix, const Manifest& manifest) {
  Strings pins;
  for (const std::string& entry : package_entries(prefix, manifest.plan)) {
    if (!entry.ends_with(".dist-info") || has(manifest.base_packages, entry)) continue;
    const std::string stem = entry.substr(0, entry.rfind('.'));
    const auto dash = stem.rfind('-');
    pins.push_back(package_name(stem.substr(0, dash)) + "==" + stem.substr(dash + 1));
  }
  std::sort(pins.begin(), pins.end());
  return pins;
}

bool meets_pin(const Strings& installed, std::string_view pin) {
  const std::string start = package_name(pin) + "==";
  const std::string* found =
      find_first(installed, [&](const std::string& one) { return one.starts_with(start); });
  const std::string_view versions = pin.substr(std::min(pin.size(), pin.find_first_of("<>=!~")));
  return found != nullptr && allows(versions, found->substr(start.size()));
}

Result<Lock> lock_environment(const std::string& prefix, const Manifest& manifest) {
  Lock lock{manifest.plan, conda_packages(prefix), installed_packages(prefix, manifest), {}};
  if (!manifest.plan.wheel_file.empty()) {
    TRY_SET(lock.wheel_sha256, sha256_of_file(manifest.plan.wheel_file));
  }
  return lock;
}

Result<Lock> load_lock(const std::string& file) {
  TRY_SET(const std::string bytes, os::read_file(file));
  const auto lock = parse_json(bytes).and_then(lock_from_json);
  if (!lock) return unusable_file(file, lock.error());
  return lock;
}

Value to_json(const Lock& lock) {
  Value json = stored_document("lock", lock_format);
  json.add("plan", to_json(lock.plan));
  json.add("conda", lock.conda);
  json.add("pip", lock.pip);
  json.add("wheel_sha256", lock.wheel_sha256.empty() ? Value() : lock.wheel_sha256);
  return json;
}

Result<> save_lock(const std::string& file, const Lock& lock) {
  return os::write_file(file, to_json_text(to_json(lock)));
}

Strings pins_under(const Lock& lock, const Strings& pins) {
  Strings kept;
  for (const std::string& pin : pins) {
    const std::string* locked = find_first(
        lock.pip, [&](const std::string& one) { return package_name(one) == package_name(pin); });
    if (locked != nullptr) kept.push_back(meets_pin(lock.pip, pin) ? pin : *locked);
  }
  return kept;
}

std::string digest_of(const Lock& lock) {
  return sha256(join(lock.conda, " ") + '\n' + join(lock.pip, " ") + '\n' + lock.wheel_sha256);
}

}  // namespace gpuready::install
