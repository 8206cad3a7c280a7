#include "jobs/projects.hpp"

#include "base/lists.hpp"
#include "base/secrets.hpp"
#include "binary/load_order.hpp"
#include "catalog/modules.hpp"
#include "install/project_resolver.hpp"
#include "os/platform.hpp"
#include "plan/extras.hpp"
#include "plan/project_plan.hpp"
#include "project/reader.hpp"
#include "store/installed.hpp"

namespace gpuready::jobs {
namespace {

void use_headless_opencv(Project& project) {
  for (ProjectPackage& one : project.packages) {
    const Requirement line = one.line;
    if (!has(words("opencv-python", "opencv-contrib-python"), line.name) || !line.url.empty())
      continue;
    one.line = Requirement::parse(line.name + "-headless" + line.versions.str()).value();
    if (PackageChange* change = find_first(
            project.changes, [&](const PackageChange& other) { return other.to == line.text; })) {
      change->to = one.line.text;
    } else {
      project.changes.push_back({line.text, PackageChange::Action::renamed, one.line.text,
                                 say("this machine lacks the libraries for OpenCV's windows")});
    }
  }
}

/// The project's main framework leads the plan, unless the user has chosen another.
void add_frameworks_of(const Project& project, PlanRequest::Choice choice, plan::Request& read) {
  using Choice = PlanRequest::Choice;
  Wishes& wishes = read.wishes;
  std::vector<Framework> used = project.other_frameworks;
  if (project.framework) used.push_back(*project.framework);
  const Framework given = wishes.framework;
  const auto is_given = [&](const OtherWish& one) { return one.framework == given; };
  for (const Framework one : used) {
    if (one != given && std::ranges::none_of(wishes.others, [&](const OtherWish& other) {
          return other.framework == one;
        }))
      wishes.other(one).is_optional = true;
  }
  if (project.framework && !wishes.wheel &&
      (choice == Choice::none || (choice == Choice::named && has(used, given)))) {
    wishes.lead_with(*project.framework);
    if (choice == Choice::none && !has(used, given)) std::erase_if(wishes.others, is_given);
    if (OtherWish* former = find_first(wishes.others, is_given))
      former->is_optional = choice == Choice::none;
  }
  plan::add_wishes_of(read.extras, wishes);
  for (const auto& [framework, variant] : project.variants) {
    OtherWish* other = find_first(wishes.others, [which = framework](const OtherWish& one) {
      return one.framework == which;
    });
    if (framework == wishes.framework && wishes.liked_variant.empty())
      wishes.liked_variant = variant;
    if (other != nullptr && other->liked_variant.empty()) other->liked_variant = variant;
  }
}

/// A constraint is spelled with "-c " before it.
void replace_line(ProjectPlan& plan, const ProjectLink::Replacement& replacement,
                  const Message& why) {
  const bool is_constraint = replacement.asked.starts_with("-c ");
  std::vector<Requirement>& lines =
      is_constraint ? plan.packages.constraints : plan.packages.packages;
  const auto line = std::ranges::find_if(lines, [&](const Requirement& one) {
    return hide_secrets(one.text) == replacement.asked.substr(is_constraint ? 3 : 0);
  });
  if (line == lines.end()) return;
  const auto other = Requirement::parse(replacement.installed);
  if (!is_constraint)
    plan.changes.push_back({replacement.asked,
                            other ? PackageChange::Action::relaxed : PackageChange::Action::skipped,
                            replacement.installed, why});
  other ? void(*line = *other) : void(lines.erase(line));
}

}  // namespace

bool lacks_desktop_libraries() {
  const std::string cache =
      os::platform().is_windows ? "" : os::start_of_file("/etc/ld.so.cache", 16 * mebibyte);
  return !cache.empty() &&
         std::ranges::any_of(words("libGL.so.1", "libglib-2.0.so.0", "libSM.so.6"),
                             [&](std::string_view name) {
                               return binary::look_up_in_cache(cache, std::string(name)).empty();
                             });
}

Result<> add_project(const PlanRequest& request, const os::Environment& environment,
                     plan::Request& read) {
  TRY_SET(Project project, project::read_project(*request.project, environment));
  if (!project.framework)
    project.notes.push_back(say("Nothing in it was seen to use TensorFlow, PyTorch or JAX."));
  const bool is_for_here =
      request.machine_files.empty() && !request.machine.os && !request.is_for_elsewhere;
  if (is_for_here && lacks_desktop_libraries()) use_headless_opencv(project);
  if (project.has_notebooks && !request.wants_kernel && !read.lock)
    read.extras.add(Requirements::of({"ipykernel"}));
  if (const auto home = store::Home::find(environment); home && is_for_here && !request.carried) {
    const auto own =
        request.name ? home->installation(*request.name) : home->of_project(project.link.path);
    const auto manifest =
        request.prefix
            ? store::load_manifest(os::absolute_path(*request.prefix)).value_or(std::nullopt)
        : own ? own->manifest
              : std::nullopt;
    if (manifest) {
      read.installed = manifest->plan;
      // What the user has added since goes on beating the project's own lines.
      for (const Requirement& line : Requirements::of(manifest->added).packages) {
        const auto is_same = [&](const Requirement& one) { return one.name == line.name; };
        if (line.url.empty() && !read.lock && std::ranges::none_of(read.extras.packages, is_same))
          read.extras.packages.push_back(line);
      }
    }
  }
  if (!read.lock) add_frameworks_of(project, request.framework_choice, read);
  read.project = std::make_shared<const Project>(std::move(project));
  return {};
}

void plan_project(Preview& preview, const std::optional<Plan>& plan,
                  const std::optional<ProjectLink>& known) {
  const plan::Request& request = preview.request;
  if (!request.project) return;
  ProjectPlan& chosen = preview.project.emplace(plan::explain_project(
      catalog::embedded(), *request.project, plan, request.wishes, request.extras));
  preview.link = request.project->link;
  if (request.lock) {
    chosen.packages = {};
    chosen.changes.clear();
    chosen.date.reset();
  }
  if (!known || !os::same_name(known->path, preview.link.path)) return;
  for (const ProjectLink::Replacement& one : known->replacements) {
    const Strings before = lines_of(chosen.packages.with_constraints());
    replace_line(chosen, one, say("it could not be met when the environment was set up"));
    if (lines_of(chosen.packages.with_constraints()) != before)
      preview.link.replacements.push_back(one);
  }
}

Requirements all_extras(const Preview& preview) {
  Requirements extras = preview.request.extras;
  if (preview.project) extras.add(preview.project->packages);
  return extras;
}

Result<std::optional<Version>> settle_project(Preview& preview,
                                              const installers::Destination& destination,
                                              const std::optional<Version>& glibc, bool asks,
                                              const Context& context) {
  ProjectPlan& chosen = *preview.project;
  install::ResolveRequest request{destination, preview.request.extras, chosen.packages,
                                  chosen.date, chosen.other_pythons,   {},
                                  glibc};
  std::erase_if(request.fixed.packages,
                [&](const Requirement& one) { return destination.plan.holds(one.name); });
  // As they fit the plan: a part such as torchaudio has its version from there.
  Plan fitted = destination.plan;
  for (const Requirement& line :
       plan::fit_to_plan(preview.request.extras, fitted).value_or(Requirements()).packages) {
    if (is_part_of_framework(line.name)) request.fixed.packages.push_back(line);
  }
  if (preview.target && preview.target->exists) {
    request.other_pythons.clear();
    for (const store::InstalledPackage& one :
         store::installed_packages(preview.target->prefix, destination.plan))
      request.installed.push_back(one.name + "==" + one.version);
  }
  TRY_SET(const store::Home home, store::Home::find(context.environment));
  TRY_SET(const install::Resolution found,
          as_task(context.progress, say("Choose the versions of the project's packages"), [&] {
            return install::resolve_project(home, request, context.environment, context.progress);
          }));
  if (found.better_python) return found.better_python;

  std::vector<Message> changes;
  for (auto [replacement, why] : found.replacements) {
    replacement.asked = hide_secrets(replacement.asked);
    replace_line(chosen, replacement, why);
    preview.link.replacements.push_back(replacement);
    const std::string asked = replace_all(replacement.asked, "-c ", "");
    changes.push_back(replacement.installed.empty() ? say("Leave out {}: {}", asked, why)
                                                    : say("Install {} in place of {}: {}",
                                                          replacement.installed, asked, why));
  }
  append(chosen.packages.constraints, found.versions);
  if (chosen.date && !found.date && !found.versions.empty())
    context.progress.note(
        say("The index has no set of these packages from {}, so they are the newest that fit.",
            date_text(*chosen.date)));
  chosen.date = found.date;
  chosen.builds = found.builds;
  if (!found.builds.empty())
    context.progress.note(say("Built from source: {}", listed(found.builds)), Tone::information);
  if (asks && !changes.empty()) TRY(context.confirm(go_ahead(changes)));
  if (!asks) {
    for (const Message& change : changes) context.progress.note(change);
  }
  return std::nullopt;
}

prove::ImportsRequest imports_to_prove(const Project& project, const ProjectPlan& plan) {
  prove::ImportsRequest request{project.imports, project.link.module_folders};
  for (const PackageChange& change : plan.changes) {
    if (change.action == PackageChange::Action::skipped)
      request.left_out.push_back(catalog::modules().usual_name(package_name(change.requirement)));
  }
  for (const auto* places : {&plan.unmet, &plan.unbridged}) {
    for (const Evidence& one : *places) request.unmet_files.push_back(one.origin.file);
  }
  return request;
}

}  // namespace gpuready::jobs
