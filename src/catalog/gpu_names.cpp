#include "catalog/gpu_names.hpp"

#include <array>

#include "base/encoding.hpp"

namespace gpuready::catalog {
namespace {

constexpr std::size_t longest_name = 200;
constexpr std::size_t most_suggestions = 6;

/// Words that say nothing about the chip.
constexpr auto brands = words("nvidia", "geforce", "tesla", "sff");
/// Words of a model's name that people leave out.
constexpr auto series_words = words("quadro", "gtx", "gts", "gt", "rtx", "pro", "ada", "blackwell");
/// What may follow a name without a space.
constexpr auto endings = words("gpu", "laptop", "mobile", "maxq", "super", "ti");

Strings words_in(std::string_view name) {
  std::string text = lower(fold_width(name));
  for (char& c : text) c = is_alphanumeric(c) ? c : ' ';
  for (const std::string_view brand : brands) text = replace_all(text, brand, " ");
  Strings result;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty()) result.emplace_back(word);
  }
  return result;
}

struct Model {
  Gpu gpu;
  /// The whole name in lower case without spaces or brands: "gtx1050ti".
  std::string key;
  /// The same without the chip in brackets, and without any choice of its series words.
  Strings short_keys;
};

/// All models, or those of one architecture if the typed words name it.
std::vector<Model> models_for(const Catalog& catalog, const Strings& typed) {
  const auto is_named = [&](const GpuFamily& family) {
    return has(typed, lower(family.architecture));
  };
  const bool narrowed = std::ranges::any_of(catalog.families, is_named);
  std::vector<Model> models;
  for (const GpuFamily& family : catalog.families) {
    if (narrowed && !is_named(family)) continue;
    for (const std::string& name : family.models) {
      Strings keys = {""};
      for (const std::string& word : words_in(name.substr(0, name.find('(')))) {
        const Strings without = keys;
        for (std::string& key : keys) key += word;
        if (has(series_words, word)) append(keys, without);
      }
      models.push_back(
          {{Vendor::nvidia, name, family.capability, {}}, join(words_in(name), ""), keys});
    }
  }
  return models;
}

using Matches = std::vector<const Model*>;

Matches matching(const std::vector<Model>& models, const std::string& key) {
  Matches matches;
  for (const Model& model : models) {
    if (model.key == key) return {&model};
    if (has(model.short_keys, key)) matches.push_back(&model);
  }
  return matches;
}

/// The longest run of words that names a model, so that a maker, a memory size or "Laptop GPU"
/// around the name does no harm. A bare number counts only when it is all that was typed.
Matches matching_run(const std::vector<Model>& models, const Strings& typed) {
  for (std::size_t length = typed.size(); length > 0; --length) {
    for (std::size_t start = 0; start + length <= typed.size(); ++start) {
      std::string key;
      for (std::size_t i = start; i < start + length; ++i) key += typed[i];
      if (start > 0 && is_digit(key.front()) && has(series_words, typed[start - 1])) continue;
      if (length < typed.size() && parse_number(key) && key.size() < 4) continue;
      if (Matches matches = matching(models, key); !matches.empty()) return matches;
    }
  }
  return {};
}

Matches matching_without_ending(const std::vector<Model>& models, std::string key) {
  for (const std::string_view ending : endings) {
    if (!key.ends_with(ending)) continue;
    key.resize(key.size() - ending.size());
    if (Matches matches = matching(models, key); !matches.empty()) return matches;
  }
  return {};
}

Matches nearest(const std::vector<Model>& models, const std::string& key) {
  std::vector<std::pair<std::size_t, const Model*>> ranked;
  for (auto model = models.rbegin(); model != models.rend(); ++model) {
    ranked.emplace_back(edit_distance(key, model->key), &*model);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  Matches result;
  for (std::size_t i = 0; i < std::min(most_suggestions, ranked.size()); ++i)
    result.push_back(ranked.at(i).second);
  return result;
}

std::string names(const Matches& matches) {
  Strings result;
  for (const Model* model : matches) result.push_back(model->gpu.name);
  return join(result, ", ");
}

std::optional<Vendor> other_vendor(const Strings& typed) {
  for (const std::string& word : typed) {
    const auto starts = [&](std::string_view start) { return word.starts_with(start); };
    if (std::ranges::any_of(words("amd", "radeon", "rx", "vega", "instinct"), starts)) {
      return Vendor::amd;
    }
    if (std::ranges::any_of(words("intel", "arc", "iris", "uhd"), starts)) return Vendor::intel;
  }
  return std::nullopt;
}

std::optional<ComputeCapability> typed_capability(std::string_view typed, const std::string& key) {
  const auto number = key.starts_with("sm") ? parse_number(key.substr(2)) : std::nullopt;
  if (number && *number < 1000) {
    return Version{static_cast<int>(*number / 10), static_cast<int>(*number % 10)};
  }
  const auto dotted = Version::parse(trim(typed));
  return dotted && dotted->size() == 2 && (*dotted)[0] < 100 ? dotted : std::nullopt;
}

}  // namespace

Strings gpus_named(std::string_view typed) {
  std::string text = fold_width(typed);
  for (const char* separator : {"、", ";", "+", " and "}) text = replace_all(text, separator, ",");
  Strings pieces(1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    c == ',' && depth <= 0 ? void(pieces.emplace_back()) : pieces.back().push_back(c);
  }
  const auto is_remark = [](const std::string& piece) {
    const std::string key = join(words_in(piece), "");
    const std::string rest = key.substr(std::min(key.size(), key.find_first_not_of("0123456789")));
    return key.empty() ||
           has(words("g", "gb", "gib", "mb", "mib", "laptop", "laptopgpu", "mobile", "maxq"), rest);
  };
  std::erase_if(pieces, is_remark);
  for (std::string& piece : pieces) piece = std::string(trim(piece));
  return pieces.size() > 1 ? pieces : Strings{std::string(typed)};
}

Result<std::optional<Gpu>> find_gpu(const Catalog& catalog, std::string_view typed) {
  if (typed.size() > longest_name) return bad_input(say("That is too long for a GPU's name."));
  const Strings typed_words = words_in(typed);
  const std::string key = join(typed_words, "");
  if (has(words("none", "nogpu", "cpu"), key)) return std::nullopt;
  if (const auto capability = typed_capability(typed, key)) {
    return Gpu{Vendor::nvidia, "NVIDIA GPU", capability, {}};
  }
  // "RTX 4060 Laptop GPU (Intel i7)" is NVIDIA's.
  const auto is_typed = [&](std::string_view word) { return contains(lower(typed), word); };
  const bool is_nvidia =
      std::ranges::any_of(words("nvidia", "geforce", "quadro", "rtx", "gtx"), is_typed);
  if (const auto vendor = other_vendor(typed_words); vendor && !is_nvidia) {
    return Gpu{*vendor, std::string(trim(typed)), {}, {}};
  }

  const std::vector<Model> models = models_for(catalog, typed_words);
  Matches matches = matching_run(models, typed_words);
  if (matches.empty()) matches = matching_without_ending(models, key);
  if (matches.empty()) {
    return bad_input(say("No GPU is called \"{}\".", typed),
                     say("Near names: {}. A compute capability such as 8.6 will do too.",
                         names(nearest(models, key))));
  }
  const Gpu& first = matches.front()->gpu;
  if (find_first(matches, [&](const Model* m) { return m->gpu.capability != first.capability; })) {
    return bad_input(say("\"{}\" is the name of several different GPUs.", typed),
                     say("Choose one of: {}.", names(matches)));
  }
  return first;
}

}  // namespace gpuready::catalog
