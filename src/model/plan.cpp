#include "model/plan.hpp"

namespace gpuready {

MarkerValues marker_values(WheelPlatform platform, const Version& python) {
  return {python, platform == WheelPlatform::windows,
          platform == WheelPlatform::linux_arm ? "aarch64" : "x86_64"};
}

bool allows_release(const Requirement& requirement, const Version& release) {
  return std::ranges::all_of(requirement.versions.all, [&](const Specifier& one) {
    const auto& exact = one.version;
    const bool is_variant = one.comparison.starts_with("==") && exact && !exact->pre &&
                            !exact->dev && (exact->post || !exact->local.empty());
    if (!is_variant) return one.allows(release.str());
    return PackageVersion{exact->epoch, exact->release} == PackageVersion::parse(release.str());
  });
}

bool meets(const std::vector<Requirement>& requirements, const Version& release,
           const MarkerValues& python) {
  const std::string tag = "cp" + replace_all(python.python.first(2).str(), ".", "");
  return std::ranges::all_of(requirements, [&](const Requirement& one) {
    const Strings wheel = one.wheel_parts();
    const bool suits_python = wheel.empty() || wheel[wheel.size() - 3] == tag ||
                              !wheel[wheel.size() - 3].starts_with("cp");
    return !one.applies_to(python) || (allows_release(one, release) && suits_python);
  });
}

bool satisfies(const Plan& plan, const Wishes& wishes) {
  return meets(wishes.requirements, plan.tensorflow, marker_values(plan.platform, plan.python)) &&
         (!wishes.tensorflow || plan.tensorflow.starts_with(*wishes.tensorflow)) &&
         (!wishes.python || plan.python.first(2) == wishes.python->first(2)) &&
         (!wishes.python || wishes.python->size() < 3 || plan.python == *wishes.python) &&
         (!wishes.route || plan.route == *wishes.route) &&
         (!wishes.wheel || plan.wheel_file == wishes.wheel->file) &&
         (!wishes.cuda || plan.cuda == wishes.cuda);
}

Value to_json(const Plan& plan) {
  const Value framework = Value::object(
      {{"name", "tensorflow"}, {"package", plan.package}, {"version", plan.tensorflow}});
  return Value::object({{"route", name_of(plan.route)},
                        {"device", name_of(plan.device())},
                        {"framework", framework},
                        {"python", plan.python},
                        {"cuda", plan.cuda},
                        {"cudnn", plan.cudnn},
                        {"pins", plan.pins},
                        {"conda", plan.conda},
                        {"binary_only", plan.binary_only},
                        {"other_pythons", plan.other_pythons},
                        {"libraries", plan.libraries},
                        {"platform", name_of(plan.platform)},
                        {"compiles_ptx", plan.compiles_ptx},
                        {"memory_growth", plan.memory_growth},
                        {"left_out", plan.left_out},
                        {"wheel_file", plan.wheel_file.empty() ? Value() : plan.wheel_file},
                        {"download_bytes", plan.download_bytes},
                        {"disk_bytes", plan.disk_bytes}});
}

Result<Plan> plan_from_json(const Value& json) {
  const auto route = named<Route>(json["route"].text());
  const auto platform = named<WheelPlatform>(json["platform"].text());
  const auto tensorflow = json["framework"]["version"].version();
  const auto python = json["python"].version();
  if (!route || !platform || !tensorflow || !python || json["pins"].items().empty()) {
    return bad_input(say("its plan is incomplete"));
  }
  return Plan{*route,
              *platform,
              json["framework"]["package"].text(),
              *tensorflow,
              *python,
              json["other_pythons"].versions(),
              json["cuda"].version(),
              json["cudnn"].version(),
              json["pins"].texts(),
              json["binary_only"].texts(),
              json["conda"].texts(),
              json["libraries"].texts(),
              json["compiles_ptx"].flag().value_or(false),
              json["wheel_file"].text(),
              json["download_bytes"].count().value_or(0),
              json["disk_bytes"].count().value_or(0),
              json["memory_growth"].flag().value_or(false),
              json["left_out"].texts()};
}

void add_to_json(const Planning& planning, Value& json) {
  std::vector<Message> reasons = planning.reasons;
  append(reasons, planning.warnings);
  Value alternatives = Value::list();
  for (const Alternative& alternative : planning.alternatives) {
    alternatives.push(Value::object({{"plan", to_json(alternative.plan)},
                                     {"needs", alternative.needs},
                                     {"arguments", alternative.arguments}}));
  }
  json.add("plan", planning.plan ? to_json(*planning.plan) : Value());
  json.add("reasons", reasons);
  json.add("warnings", planning.warnings);
  json.add("alternatives", alternatives);
}

}  // namespace gpuready
