#include "install/lock.hpp"

#include "base/sha256.hpp"
#include "install/layout.hpp"
#include "install/requirements_file.hpp"
#include "install/wheel_file.hpp"
#include "model/record.hpp"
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
  record::read(json["builds"], lock.builds);
  if (!find_first(lock.pip,
                  [&](const std::string& pin) { return package_name(pin) == lock.plan.package; })) {
    return bad_input(say("its packages do not include {}", lock.plan.package));
  }
  return lock;
}

Result<Lock> lock_environment(const std::string& prefix, const Manifest& manifest) {
  Lock lock{manifest.plan, conda_packages(prefix), {}, {}};
  for (const InstalledPackage& package : installed_packages(prefix, manifest.plan)) {
    if (!package.metadata.ends_with(".dist-info") ||
        has(manifest.base_packages, os::file_name(package.metadata)))
      continue;
    // What conda has installed is in its own list.
    if (trim(os::start_of_file(os::join_path(package.metadata, "INSTALLER"))) == "conda") continue;
    lock.pip.push_back(package.name + "==" + package.version);
    const bool is_given_wheel =
        package.name == manifest.plan.package && !manifest.plan.wheel_file.empty();
    if (!is_given_wheel) lock.builds.push_back(build_of(package));
  }
  std::ranges::sort(lock.pip);
  if (!manifest.plan.wheel_file.empty()) {
    TRY_SET(lock.wheel_sha256, sha256_of_file(manifest.plan.wheel_file));
  }
  return lock;
}

Result<Requirements> own_builds_of(const Lock& lock, const std::string& file,
                                   const Requirements& extras) {
  Strings lines;
  for (const PackageBuild& build : lock.builds) {
    const auto gives_it = [&](const Requirement& one) {
      return !one.url.empty() && (one.name == build.name || one.url == build.url);
    };
    if (build.url.empty() || std::ranges::any_of(extras.packages, gives_it)) continue;
    // A lock comes from elsewhere, so it is not let to choose a server, or a folder to build.
    const std::string was = path_of_url(build.url);
    const std::string beside =
        os::join_path(os::parent_path(os::absolute_path(file)), os::file_name(was));
    const std::string wheel = os::is_file(beside) ? beside : was;
    if (!wheel.ends_with(".whl") || !os::is_absolute(wheel) ||
        (wheel == was && was.starts_with("//")) || !os::is_file(wheel)) {
      return bad_input(say("The lock's {} came from {}, not from an index.", build.name, build.url),
                       say("Say where it is now, with: --with \"{} @ {}\"", build.name, build.url));
    }
    lines.push_back(file_url(os::absolute_path(wheel)));
  }
  return Requirements::of(lines);
}

Strings locked_lines(const Lock& lock, const Requirements& extras) {
  Strings lines;
  for (const std::string& pin : lock.pip) {
    const std::string name = package_name(pin);
    const PackageBuild* build =
        find_first(lock.builds, [&](const PackageBuild& one) { return one.name == name; });
    const Requirement* given = find_first(extras.packages, [&](const Requirement& one) {
      return !one.url.empty() && (one.name == name || (build != nullptr && one.url == build->url));
    });
    lines.push_back(given != nullptr ? given->line() : pin);
  }
  return lines;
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
  if (!lock.builds.empty()) json.add("builds", record::write(lock.builds));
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
    const auto limit = Requirement::parse(pin);
    if (locked != nullptr && limit)
      kept.push_back(limit->versions.allows(split(*locked, '=').back()) ? pin : *locked);
  }
  return kept;
}

std::string digest_of(const Lock& lock) {
  return sha256(join(lock.conda, " ") + '\n' + join(lock.pip, " ") + '\n' + lock.wheel_sha256);
}

}  // namespace gpuready::install
