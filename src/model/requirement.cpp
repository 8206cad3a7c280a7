#include "model/requirement.hpp"

#include "base/words.hpp"

namespace gpuready {
namespace {

bool is_package_name(std::string_view text) {
  return !text.empty() && written_name(text) == text && is_alphanumeric(text.front()) &&
         is_alphanumeric(text.back());
}

/// Takes "[a, b]" from the front of `rest`, if it is there.
bool take_extras(std::string_view& rest, Strings& extras) {
  if (!rest.starts_with('[')) return true;
  const std::size_t end = rest.find(']');
  if (end == std::string_view::npos) return false;
  const std::string_view list = trim(rest.substr(1, end - 1));
  rest = trim(rest.substr(end + 1));
  if (list.empty()) return true;
  return std::ranges::all_of(split(list, ','), [&](std::string_view name) {
    extras.push_back(package_name(trim(name)));
    return is_package_name(trim(name));
  });
}

/// An address may hold a semicolon, so there the marker's has a space beside it.
std::size_t start_of_marker(std::string_view rest, bool has_address) {
  if (!has_address) return rest.find(';');
  const std::size_t spaced = rest.find(" ;");
  return std::min(spaced == std::string_view::npos ? spaced : spaced + 1, rest.find("; "));
}

void learn_from_address(Requirement& requirement) {
  std::string& url = requirement.url;
  if (const std::size_t bracket = url.rfind('[');
      url.ends_with(']') && bracket != std::string::npos) {
    std::string_view extras = std::string_view(url).substr(bracket);
    if (take_extras(extras, requirement.extras)) url.resize(bracket);
  }
  if (const std::size_t egg = url.find("egg=", url.find('#'));
      egg != std::string::npos && requirement.name.empty())
    requirement.name = package_name(url.substr(egg + 4));
  const Strings parts = requirement.wheel_parts();
  if (parts.empty()) return;
  if (requirement.name.empty()) requirement.name = package_name(parts[0]);
  requirement.versions = Specifiers::parse("==" + parts[1]).value_or(Specifiers());
}

}  // namespace

std::optional<Requirement> Requirement::parse(std::string_view line) {
  Requirement requirement;
  requirement.text = trim(line);
  const std::string_view name = written_name(requirement.text);
  std::string_view rest = requirement.text;
  // The name is then a scheme, as in "https:" or "git+ssh:".
  const bool is_bare_address = !name.empty() && rest.substr(name.size()).find_first_of(":+") == 0;
  if (!is_bare_address) {
    rest = trim(rest.substr(name.size()));
    if (!is_package_name(name) || !take_extras(rest, requirement.extras)) return std::nullopt;
    requirement.name = package_name(name);
  }

  const bool has_address = is_bare_address || rest.starts_with('@');
  if (const std::size_t semicolon = start_of_marker(rest, has_address);
      semicolon != std::string_view::npos) {
    requirement.marker = Marker::parse(rest.substr(semicolon + 1));
    if (!requirement.marker) return std::nullopt;
    rest = trim(rest.substr(0, semicolon));
  }
  if (has_address) {
    requirement.url = trim(rest.substr(is_bare_address ? 0 : 1));
    if (!contains(requirement.url, ":/") && !requirement.url.starts_with("file:") &&
        !requirement.url.starts_with("${"))
      return std::nullopt;
    learn_from_address(requirement);
    return requirement;
  }

  if (rest.starts_with('(') && rest.ends_with(')')) rest = trim(rest.substr(1, rest.size() - 2));
  const auto versions = Specifiers::parse(rest);
  if (!versions || rest.starts_with(',') || contains(replace_all(rest, " ", ""), ",,"))
    return std::nullopt;
  requirement.versions = *versions;
  return requirement;
}

Strings Requirement::wheel_parts() const {
  const std::string path = url.substr(0, url.find_first_of("?#"));
  const std::string file =
      replace_all(replace_all(split(path, '/').back(), "%2B", "+"), "%2b", "+");
  const auto parts = split(file, '-');
  return file.ends_with(".whl") && parts.size() >= 5 ? Strings(parts.begin(), parts.end())
                                                     : Strings();
}

std::string Requirement::line() const {
  std::string whole = text;
  for (const std::string& hash : hashes) whole += " --hash=" + hash;
  return whole;
}

Requirements Requirements::of(const Strings& lines) {
  Requirements read;
  for (const std::string& line : lines) {
    if (line.starts_with('-')) {
      read.options.push_back(line);
    } else if (const auto package = Requirement::parse(line)) {
      read.packages.push_back(*package);
    }
  }
  return read;
}

void Requirements::add(const Requirements& more) {
  append(options, more.options);
  append(packages, more.packages);
  append(constraints, more.constraints);
  append(constraint_files, more.constraint_files);
  append(notes, more.notes);
}

std::vector<Requirement> Requirements::with_constraints() const {
  std::vector<Requirement> all = packages;
  append(all, constraints);
  return all;
}

Strings Requirements::lines() const {
  Strings all = options;
  for (const std::string& file : constraint_files) all.push_back("-c " + file);
  append(all, lines_of(packages));
  return all;
}

Strings lines_of(const std::vector<Requirement>& requirements) {
  Strings lines;
  for (const Requirement& one : requirements) lines.push_back(one.line());
  return lines;
}

bool is_tensorflow(std::string_view package) {
  return has(words("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-intel"), package);
}

std::optional<Dependency> read_dependency(std::string_view line, MarkerValues values) {
  line = trim(line);
  const auto read = Requirement::parse(line);
  if (!read)
    return Dependency{package_name(line), std::string(line.substr(written_name(line).size())), {}};
  Strings extras = {""};
  if (read->marker) append(extras, read->marker->extras());
  for (const std::string& extra : extras) {
    values.extra = extra;
    if (read->applies_to(values)) return Dependency{read->name, read->versions.str(), extra};
  }
  return std::nullopt;
}

}  // namespace gpuready
