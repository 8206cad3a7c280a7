#include "cli/mirror_choice.hpp"

#include "base/encoding.hpp"
#include "base/url.hpp"
#include "catalog/mirrors.hpp"
#include "install/installer_settings.hpp"
#include "install/mirror_settings.hpp"
#include "install/package_indexes.hpp"

namespace gpuready::cli {
namespace {

using install::MirrorAnswer;

std::string without_last_slashes(std::string_view address) {
  return std::string(address.substr(0, address.find_last_not_of('/') + 1));
}

/// A comma that is followed by neither a name nor an address is part of a password.
Strings mirror_words(const std::string& text) {
  Strings words;
  for (const std::string_view piece : split(text, ',')) {
    const std::string_view last = words.empty() ? "" : std::string_view(words.back());
    if (contains(last, "://") && !contains(piece, "://") && !contains(last, "@") &&
        contains(text.substr(static_cast<std::size_t>(piece.data() - text.data())), "@") &&
        std::ranges::count(last, '/') == 2) {
      words.back().append(",").append(piece);
    } else {
      words.emplace_back(trim(piece));
    }
  }
  return words;
}

Failure unknown_mirror(const std::string& word) {
  Strings names;
  for (const Mirror& mirror : catalog::mirrors()) names.push_back(mirror.name);
  const Message hint =
      say("Choose {}, auto, or an address that starts with https://.", join(names, ", "));
  if (contains(word, "@")) {
    return bad_input(say("The mirror's address is not valid. In a password, write / as %2F, ? as "
                         "%3F and # as %23."),
                     hint);
  }
  return bad_input(say("There is no mirror \"{}\".", word), hint);
}

Result<Mirror> mirror_named(const std::string& word) {
  const std::string address = without_last_slashes(escape_url(word));
  const std::string name = lower(trim(fold_width(word)));
  for (const Mirror& mirror : catalog::mirrors()) {
    if (mirror.name == name || has(mirror.aliases, name) || mirror.index == address) return mirror;
  }
  const auto url = Url::parse(address);
  if (!url || address.find_first_of("?#") != std::string::npos || contains(url->path, "@"))
    return unknown_mirror(word);
  return Mirror{url->scheme + address.substr(url->scheme.size())};
}

/// The listed mirrors, and those that the user's own settings name.
std::vector<Mirror> every_mirror(const os::Environment& environment) {
  std::vector<Mirror> mirrors = catalog::mirrors();
  for (const install::MirrorInUse& use : install::mirrors_in_use(environment)) {
    const std::string address = without_last_slashes(use.address);
    const auto has_it = [&](const Mirror& one) {
      return one.index == address || one.channel == address;
    };
    if (!Url::parse(address) || std::ranges::any_of(mirrors, has_it)) continue;
    mirrors.push_back(use.tool == "conda" ? Mirror{address, {}, address}
                                          : Mirror{address, address});
  }
  return mirrors;
}

Failure none_answers(const std::vector<MirrorAnswer>& answers) {
  const auto problem_of = [](const MirrorAnswer& answer) {
    return answer.index.address.empty() ? answer.channel.problem : answer.index.problem;
  };
  const MirrorAnswer& first = answers.front();
  const Message hint =
      say("Check the address and the connection. Behind a proxy, set HTTPS_PROXY. To see which "
          "mirrors answer: gpuready mirror test");
  if (answers.size() > 1) {
    Strings lines;
    for (const MirrorAnswer& one : answers)
      lines.push_back(one.name + ": " + problem_of(one).str());
    return fail(say("None of the mirrors answers."), hint, join(lines, "\n"));
  }
  if (first.index.is_absent) {
    return fail(
        say("{} has neither a package index nor conda-forge: {}", first.name, problem_of(first)),
        hint);
  }
  return fail(say("The mirror {} does not answer: {}", first.name, problem_of(first)), hint);
}

bool is_listed_mirror(const Mirror& mirror) {
  return mirror.name != default_mirror && !contains(mirror.name, "://");
}

/// Whoever names one of these cannot reach the default hosts, so a half that it lacks comes from
/// another of them.
Result<> fill_from_neighbours(Mirror& mirror, const os::Environment& environment) {
  std::vector<Mirror> others = catalog::mirrors();
  std::erase_if(
      others, [&](const Mirror& one) { return !is_listed_mirror(one) || one.name == mirror.name; });
  TRY_SET(const Mirror other, fastest_mirror(others, environment));
  if (mirror.index.empty()) mirror.index = other.index;
  if (mirror.channel.empty()) mirror.channel = other.channel;
  return {};
}

}  // namespace

Parameter mirror_parameter() {
  return {"--mirror", "MIRROR",
          say("Download from tsinghua, aliyun, ustc or an address, or with auto from the fastest")};
}

Result<std::vector<Mirror>> mirrors_named(const Strings& words,
                                          const os::Environment& environment) {
  std::vector<Mirror> mirrors;
  for (const std::string& text : words) {
    for (const std::string& word : mirror_words(text)) {
      if (lower(trim(fold_width(word))) == "auto") {
        append(mirrors, every_mirror(environment));
        continue;
      }
      TRY_SET(mirrors.emplace_back(), mirror_named(word));
    }
  }
  return mirrors;
}

Result<Mirror> fastest_mirror(const std::vector<Mirror>& mirrors,
                              const os::Environment& environment) {
  TRY_SET(const auto answers,
          install::probe_mirrors(mirrors, install::Waiting::for_fastest, environment));
  const MirrorAnswer* index = install::fastest(answers, &MirrorAnswer::index);
  const MirrorAnswer* channel = install::fastest(answers, &MirrorAnswer::channel);
  if (index == nullptr && channel == nullptr) return none_answers(answers);
  return Mirror{(index != nullptr ? index : channel)->name,
                index != nullptr ? index->index.address : "",
                channel != nullptr ? channel->channel.address : ""};
}

Value mirror_json(const Mirror& mirror) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Value() : text; };
  return Value::object({{"name", mirror.name},
                        {"index", or_null(mirror.index)},
                        {"channel", or_null(mirror.channel)}});
}

Result<> apply_mirror(Context& context, const Options& options) {
  if (!options["--mirror"]) return {};
  TRY_SET(const auto named, mirrors_named({*options["--mirror"]}, context.environment));
  TRY_SET(Mirror mirror, fastest_mirror(named, context.environment));
  const ui::Console& talk = context.talk;
  if (named.size() == 1 && is_listed_mirror(mirror) &&
      (mirror.index.empty() || mirror.channel.empty())) {
    talk.item(ui::Mark::warning,
              say("Only part of {} answers, so another mirror supplies the rest.", mirror.name));
    TRY(fill_from_neighbours(mirror, context.environment));
  }
  install::choose_mirror(context.environment, mirror);
  context.json.add("mirror", mirror_json(mirror));

  if (mirror.index.empty()) {
    talk.item(ui::Mark::warning,
              say("The mirror has no package index, so wheels come from your usual one."));
  } else {
    talk.item(ui::Mark::pass, say("Wheels come from {}", mirror.index));
    const auto is_given = [&](const char* option) { return options.has(option); };
    const bool adds = std::ranges::any_of(
        std::array{"--with", "--requirement", "--jupyter", "--tensorrt", "--lock", "--wheel"},
        is_given);
    for (const std::string& index :
         install::private_indexes(mirror.index, adds, context.environment))
      talk.item(
          ui::Mark::bullet,
          say("{} is in your settings and may have private packages, so it is asked too.", index));
  }
  if (mirror.channel.empty()) {
    talk.item(ui::Mark::warning, say("The mirror has no conda-forge, so Python and conda packages "
                                     "come from your usual channel."));
  } else {
    talk.item(ui::Mark::pass, say("Python and conda packages come from {}", mirror.channel));
  }
  talk.blank();
  return {};
}

}  // namespace gpuready::cli
