#include "install/mirror_settings.hpp"

#include "base/encoding.hpp"
#include "base/secrets.hpp"
#include "base/url.hpp"
#include "install/conda_file.hpp"
#include "install/pip_file.hpp"
#include "install/uv_file.hpp"

namespace gpuready::install {
namespace {

/// Where a conda mirror keeps its two kinds of channel.
struct CondaSite {
  /// Holds conda-forge.
  std::string cloud;
  /// Holds Anaconda's main; empty if the mirror is not laid out so.
  std::string pkgs;
  /// The channels that were seen in `pkgs`.
  Strings served = {};

  /// Where one of Anaconda's channels, such as "/main", is to come from: here, or else from
  /// Anaconda.
  std::string address_of(const std::string& rest) const {
    const bool is_here = rest.size() > 1 && has(served, split(rest, '/')[1]);
    return (is_here ? pkgs : "https://repo.anaconda.com/pkgs") + rest;
  }
};

CondaSite conda_site(const std::string& channel) {
  const std::string cloud = channel.substr(0, channel.rfind('/'));
  return {cloud, cloud.ends_with("/cloud") ? cloud.substr(0, cloud.rfind('/')) + "/pkgs" : ""};
}

/// The channels of anaconda.org that the mirrors carry. Source: Tsinghua's and USTC's help pages.
bool is_public_channel(std::string_view name) {
  return has(words("conda-forge", "bioconda", "pytorch", "pytorch-lts", "pytorch-test", "nvidia",
                   "rapidsai", "msys2", "menpo", "simpleitk", "deepmodeling", "fastai", "intel",
                   "paddle", "peterjc123", "plotly", "numba", "dglteam", "qiime2", "omnia"),
             lower(name));
}

/// The sites of universities, on which every channel is public.
bool is_public_site(const std::string& address) {
  const auto url = Url::parse(address);
  return is_public_mirror(address) &&
         (url->host.starts_with("mirror") || url->is_listed_in("edu.cn"));
}

/// Moves the addresses in a .condarc from whatever mirror they are on to `to`, or to none.
class CondaMove {
 public:
  CondaMove(const CondaFile& file, CondaSite to, const std::vector<Mirror>& known)
      : to_(std::move(to)) {
    for (const Mirror& mirror : known) {
      if (mirror.name != default_mirror && !mirror.channel.empty())
        from_.push_back(conda_site(mirror.channel));
    }
    for (const CondaFile::Item& item : file.items_of("custom_channels")) {
      if (item.name == "conda-forge")
        from_.push_back(conda_site(item.value + (item.value.ends_with('/') ? "" : "/")));
    }
  }

  Result<> apply(CondaFile& file) const {
    using Item = CondaFile::Item;
    TRY(file.change("channels", [&](const Item& item) { return channel(item.value); }));
    TRY(file.change("default_channels", [&](const Item& item) {
      const auto rest = under(item.value, &CondaSite::pkgs);
      return !rest ? item.value : has(to_.served, "main") ? to_.address_of(*rest) : "";
    }));
    for (const char* key : {"custom_channels", "channel_alias"}) {
      TRY(file.change(key, [&](const Item& item) {
        if (item.name == "conda-forge") return to_.cloud;
        // A company's server may have private channels beside its copy of conda-forge.
        const bool is_public = is_public_channel(item.name) || is_public_site(item.value);
        if (!is_public || !under(item.value, &CondaSite::cloud)) return item.value;
        // A mirror of conda-forge alone cannot take over the other channels.
        return to_.pkgs.empty() && !to_.cloud.empty() ? item.value : to_.cloud;
      }));
    }
    return {};
  }

 private:
  /// What follows that folder of a mirror in `address`, over http or https.
  std::optional<std::string> under(const std::string& address,
                                   std::string CondaSite::*folder) const {
    const auto url = Url::parse(address);
    if (!url) return std::nullopt;
    const auto rest_after = [&](const std::string& start) -> std::optional<std::string> {
      if (!(url->path + '/').starts_with(start + '/')) return std::nullopt;
      return url->path.substr(start.size());
    };
    for (const CondaSite& site : from_) {
      const auto base = Url::parse(site.*folder);
      if (base && base->authority() == url->authority() && rest_after(base->path))
        return rest_after(base->path);
    }
    // Dozens of universities have the same layout.
    return rest_after(folder == &CondaSite::pkgs ? "/anaconda/pkgs" : "/anaconda/cloud");
  }

  /// Old guides list each channel by its address.
  std::string channel(const std::string& address) const {
    if (const auto rest = under(address, &CondaSite::cloud); rest && rest->size() > 1) {
      const std::string name(split(*rest, '/')[1]);
      if (!is_public_channel(name) && !is_public_site(address)) return address;
      if (to_.cloud.empty()) return rest->substr(1, rest->find_last_not_of('/'));
      return name == "conda-forge" || !to_.pkgs.empty() ? to_.cloud + *rest : address;
    }
    const auto rest = under(address, &CondaSite::pkgs);
    if (!rest) return address;
    if (to_.cloud.empty())
      return rest->starts_with("/main") ? "defaults" : "https://repo.anaconda.com/pkgs" + *rest;
    return to_.pkgs.empty() ? address : to_.address_of(*rest);
  }

  CondaSite to_;
  std::vector<CondaSite> from_;
};

Result<std::string> with_conda_channel(std::string_view text, const Mirror& mirror,
                                       const std::vector<Mirror>& known, bool adds) {
  TRY_SET(CondaFile file, CondaFile::parse(text));
  CondaSite site = conda_site(mirror.channel);
  site.served = mirror.anaconda_channels;
  TRY(CondaMove(file, site, known).apply(file));
  if (!adds || mirror.channel.empty()) return file.str();

  TRY(file.change("default_channels", [&](const CondaFile::Item& item) {
    const auto at = item.value.find("//repo.anaconda.com/pkgs/");
    return at == std::string::npos || site.pkgs.empty()
               ? item.value
               : site.address_of(item.value.substr(item.value.find("/pkgs/") + 5));
  }));
  if (has(site.served, "main") && file.items_of("default_channels").empty()) {
    for (const std::string name : {"main", "r", "msys2"}) {
      if (has(site.served, name))
        TRY(file.add("default_channels", {{}, site.address_of('/' + name)}));
    }
  }
  if (std::ranges::none_of(file.items_of("custom_channels"),
                           [](const auto& item) { return item.name == "conda-forge"; })) {
    TRY(file.add("custom_channels", {"conda-forge", site.cloud}));
  }
  return file.str();
}

using TextEditor = std::function<Result<std::string>(std::string_view text, bool adds)>;

/// No tool reads UTF-16 or a byte-order mark as it should, so such a file is converted, which loses
/// nothing. Any other keeps its bytes, whatever its code page is. uv and conda take no carriage
/// return alone for the end of a line.
Result<std::string> readable_for(const std::string& tool, const std::string& bytes) {
  const std::string text = is_marked_unicode(bytes) ? decode_text(bytes) : bytes;
  if (tool == "pip") return is_marked_unicode(bytes) ? encoded_for_pip(text) : text;
  return contains(text, "\n") ? text : replace_all(text, "\r", "\n");
}

/// The editors take UTF-8, so a byte of a code page goes through them as the character of its
/// number.
Result<std::string> edit_bytes(const TextEditor& editor, const std::string& bytes, bool adds) {
  if (is_utf8(bytes)) return editor(bytes, adds);
  std::u32string points;
  // Beyond the control characters, which a parser may refuse.
  constexpr char32_t shift = 0x100;
  for (const char c : bytes)
    points += static_cast<char32_t>(static_cast<unsigned char>(c) + (is_ascii(c) ? 0 : shift));
  TRY_SET(const std::string edited, editor(to_utf8(points), adds));
  std::string result;
  for (const char32_t c : code_points(edited)) result += static_cast<char>(c % shift);
  return result;
}

bool can_be_read_by(const std::string& tool, std::string_view bytes) {
  return (tool != "pip" && is_utf8(bytes)) || (tool != "uv" && is_ansi_text(bytes));
}

/// `files` rise in precedence. Only `main` is given a mirror that it does not have.
Result<> edit_files(const std::string& tool, const Strings& files, const std::string& main,
                    const TextEditor& editor, MirrorEdits& edits) {
  for (const std::string& path : files) {
    if (!os::is_absolute(path)) return fail(say("This user has no home folder."));
    if (path != main && !os::is_file(path)) continue;
    TRY_SET(const std::string bytes, os::is_taken(path) ? os::read_file(path) : "");
    const auto text = readable_for(tool, bytes);
    const auto edited =
        text.and_then([&](const auto& one) { return edit_bytes(editor, one, path == main); });
    if (!edited) {
      return bad_input(
          say("Nothing was changed, because {} is malformed: {}.", path, edited.error().message),
          say("Mend that file or move it away, then run the same command."));
    }
    const bool is_listed = std::ranges::any_of(edits.files, [&](const auto& one) {
      return os::real_path(one.file.path) == os::real_path(path);
    });
    // A file with no mirror in it, before or after, is not ours to save again.
    const bool has_mirror = !editor("", path == main).value_or("").empty();
    if (is_listed || *edited == (has_mirror ? bytes : *text)) continue;
    edits.files.push_back({tool, SeenFile::at(path), *edited, *text != bytes});
    if (!can_be_read_by(tool, *edited)) {
      edits.warnings.push_back(
          say("{} cannot read {}, whose text is in another encoding. gpuready does not guess "
              "which: take out the characters that are not English.",
              tool, path));
    }
  }
  return {};
}

/// Keeps `editor` from a file whose main index may be private. In a mirror's place, the names of
/// its packages would be sought in public.
TextEditor sparing_private_index(const std::string& tool,
                                 const std::function<Strings(std::string_view)>& indexes_in,
                                 TextEditor editor, std::vector<Mirror> known,
                                 std::vector<Message>& warnings) {
  return [=, editor = std::move(editor), known = std::move(known), &warnings](
             std::string_view text, bool adds) -> Result<std::string> {
    TRY_SET(std::string edited, editor(text, adds));
    for (const std::string& index : indexes_in(text)) {
      const std::string address = hide_secrets(index.substr(0, index.find_last_not_of('/') + 1));
      const auto is_it = [&](const Mirror& one) { return hide_secrets(one.index) == address; };
      if (index.empty() || is_public_mirror(index) || std::ranges::any_of(known, is_it)) continue;
      warnings.push_back(
          say("{} keeps its index {}, which may have private packages. If it is only a mirror, "
              "delete that line and run this again.",
              tool, index));
      return std::string(text);
    }
    return edited;
  };
}

Strings uv_indexes_in(std::string_view text) {
  return {default_index_in(parse_users_toml(text).value_or(Value()))};
}

}  // namespace

std::vector<Mirror> mirrors_once_used(const Home& home) {
  std::vector<Mirror> mirrors;
  for (const Journal& journal : read_journals(home).value_or(std::vector<Journal>())) {
    // A line of its preview is "Point pip to ADDRESS in FILE".
    for (const std::string& line : journal.command == "mirror use" ? journal.summary : Strings()) {
      const auto parts = split(line, ' ');
      if (parts.size() > 3 && parts[0] == "Point" && parts[1] != "conda")
        mirrors.push_back({{}, std::string(parts[3])});
    }
  }
  return mirrors;
}

Result<MirrorEdits> edits_for_mirror(const std::optional<Mirror>& mirror,
                                     const std::vector<Mirror>& known,
                                     const os::Environment& user) {
  const Mirror to = mirror.value_or(Mirror());
  MirrorEdits edits;
  std::vector<Mirror> replaceable = known;
  replaceable.push_back(to);
  if (!mirror || !to.index.empty()) {
    const Strings files = users_pip_files(user);
    const bool has_only_old = os::is_file(files.front()) && !os::is_taken(files.back());
    const auto set_for_pip = [&](std::string_view text, bool adds) {
      return with_pip_index(text, to.index, adds);
    };
    const TextEditor for_pip =
        sparing_private_index("pip", pip_indexes_in, set_for_pip, replaceable, edits.warnings);
    const auto set_for_uv = [&](std::string_view text, bool) {
      return with_uv_index(text, to.index);
    };
    const TextEditor for_uv =
        sparing_private_index("uv", uv_indexes_in, set_for_uv, replaceable, edits.warnings);

    // A line in pip's newer file would override a private index in its older one.
    const bool keeps_old = files.size() > 1 && os::is_file(files.front()) &&
                           for_pip(read_settings(files.front()), false) && !edits.warnings.empty();
    if (!keeps_old)
      TRY(edit_files("pip", files, has_only_old ? files.front() : files.back(), for_pip, edits));
    TRY(edit_files("uv", {users_uv_file(user)}, users_uv_file(user), for_uv, edits));
  }
  if (!mirror || !to.channel.empty()) {
    const Strings files = users_conda_files(user);
    const auto for_conda = [&](std::string_view text, bool adds) {
      return with_conda_channel(text, to, known, adds);
    };
    TRY(edit_files("conda", files, files.back(), for_conda, edits));
  }
  // micromamba and uv do not start without a file that a variable names.
  for (MirrorEdit& edit : edits.files) {
    const char* variable = edit.tool == "pip"  ? "PIP_CONFIG_FILE"
                           : edit.tool == "uv" ? "UV_CONFIG_FILE"
                                               : "CONDARC";
    edit.is_removed = edit.content.empty() && !os::is_link(edit.file.path) && !user.get(variable);
  }
  return edits;
}

Result<> apply_mirror_edits(const Home& home, const std::string& command,
                            const std::vector<Message>& summary,
                            const std::vector<MirrorEdit>& edits) {
  return Change::make(home, command, summary, [&](Change& change) -> Result<> {
    for (const MirrorEdit& edit : edits)
      TRY(change.save_settings(edit.file,
                               edit.is_removed ? std::nullopt : std::optional(edit.content)));
    return {};
  });
}

std::vector<MirrorInUse> mirrors_in_use(const os::Environment& user) {
  const auto first_set = [&](const Strings& names) {
    const auto* name = find_first(names, [&](const auto& one) { return !user.text(one).empty(); });
    return name != nullptr ? *name : "";
  };
  MirrorInUse uv{"uv", {}, first_set({"UV_DEFAULT_INDEX", "UV_INDEX_URL"})};
  uv.address = user.text(uv.variable);
  for (const Value& file : uv_settings(user)) {
    if (uv.address.empty()) uv.address = default_index_in(file);
  }
  const std::string channel = users_conda_forge(user);
  const bool is_in_variable = !channel.empty() && contains(user.text("CONDA_CHANNELS"), channel);
  return {{"pip", pip_settings(user).text("pip_index_url"), first_set({"PIP_INDEX_URL"})},
          uv,
          {"conda", channel, is_in_variable ? "CONDA_CHANNELS" : ""}};
}

}  // namespace gpuready::install
