#include "coverseek/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "coverseek/limits.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

struct Preset {
  std::string_view method;
  std::string_view settings;
};

// Paper 2 gives no gain. Of 1, 5, 20 and 100, 20 did best on covers80.
constexpr Preset presets[] = {
    {"seek",
     "network=yes,repeat=yes,window=128,hop=4,compress=yes,gain=10,pool=mean,chain=lda:128+hubs,"
     "shrinkage=0.3,copies=4,rerank=20000"},
    {"ftm", "chain=unit"},
    {"ftm-pca", "chain=unit+pca:200"},
    {"ftm-lda", "compress=yes,chain=lda:200+unit"},
    {"sparse", "compress=yes,atoms=2048,chain=unit"},
    {"klda", "compress=yes,atoms=2048,chain=lda:50+unit"},
    {"k-pca-lda", "compress=yes,atoms=2048,chain=pca:200+lda:200+unit,min_clique=9,fill=9000"},
    {"kpl",
     "window=100,pool=mean,gain=20,chain=compress+kmeans:4096+pca:100+lda:100,metric=cosine"},
};

using Words = std::vector<std::string_view>;  // in the order of an enumeration
const Words metrics = {"euclidean", "cosine", "manhattan"};
const Words pools = {"median", "mean", "max"};
const Words stage_kinds = {"unit", "compress", "pca", "kmeans", "lda", "hubs"};
const Words answers = {"no", "yes"};

template <class Enum>
Enum parse_word(std::string_view text, const auto& words) {
  const auto found = std::ranges::find(words, lower_case(text));
  if (found == words.end()) fail<UsageError>("'{}' is not one of {}", text, fmt::join(words, ", "));
  return static_cast<Enum>(found - words.begin());
}

template <class Number>
Number parse_number(std::string_view text, Number least, Number most) {
  const auto number = to_number<Number>(text);
  if (!number || !(*number >= least && *number <= most)) {
    fail<UsageError>("'{}' is not a {}number from {} to {}", text,
                     std::is_integral_v<Number> ? "whole " : "", least, most);
  }
  return *number;
}

std::vector<Stage> parse_chain(std::string_view text) {
  std::vector<Stage> chain;
  if (text == "none") return chain;
  for (const std::string_view part : split(text, '+')) {
    const auto words = split(trimmed(part), ':');
    Stage& stage = chain.emplace_back(Stage{parse_word<Stage::Kind>(words[0], stage_kinds)});
    if (words.size() != (stage.has_size() ? 2 : 1)) {
      fail<UsageError>("'{}' should read {}{}", part, words[0], stage.has_size() ? ":SIZE" : "");
    }
    if (stage.has_size())
      stage.size = {parse_number<std::size_t>(words[1], 1, limits::dimensions), true};
  }
  return chain;
}

std::string chain_text(const std::vector<Stage>& chain) {
  std::vector<std::string> parts;
  for (const Stage& stage : chain) {
    parts.emplace_back(stage_kinds[static_cast<std::size_t>(stage.kind)]);
    if (stage.has_size()) parts.back() += fmt::format(":{}", stage.size.value);
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, "+"));
}

/// What a recipe must have for a setting to have an effect.
struct Need {
  std::string_view what;
  bool (*is_met)(const Recipe&) = [](const Recipe&) { return true; };
};

const Need seek{"the method seek", [](const Recipe& recipe) { return recipe.method == "seek"; }};
const Need windows{"network=no", [](const Recipe& recipe) { return !recipe.network; }};
const Need dictionary{
    "atoms", [](const Recipe& recipe) { return !recipe.network && recipe.atoms.value > 0; }};
const Need lda{"lda in the chain",
               [](const Recipe& recipe) { return recipe.has(Stage::Kind::lda); }};

const Need compression{"compression", [](const Recipe& recipe) {
                         return !recipe.network &&
                                (recipe.compress || recipe.has(Stage::Kind::compress));
                       }};

struct Setting {
  std::string_view name;
  std::function<void(Recipe&, std::string_view)> read;
  std::function<std::string(const Recipe&)> write;
  Need need{};
};

template <class Number>
Setting number(std::string_view name, Number Recipe::* field, std::type_identity_t<Number> least,
               std::type_identity_t<Number> most, Need need = windows) {
  return {name, [=](Recipe& recipe, auto text) { recipe.*field = parse_number(text, least, most); },
          [=](const Recipe& recipe) { return fmt::to_string(recipe.*field); }, need};
}

Setting size(std::string_view name, Size Recipe::* field, std::size_t least, Need need = windows) {
  return {name,
          [=](Recipe& recipe, auto text) {
            recipe.*field = {parse_number(text, least, limits::dimensions), true};
          },
          [=](const Recipe& recipe) { return fmt::to_string((recipe.*field).value); }, need};
}

template <class Enum>
Setting word(std::string_view name, Enum Recipe::* field, const Words& words, Need need = windows) {
  return {name, [=](Recipe& recipe, auto text) { recipe.*field = parse_word<Enum>(text, words); },
          [=](const Recipe& recipe) {
            return std::string(words[static_cast<std::size_t>(recipe.*field)]);
          },
          need};
}

const std::vector<Setting> settings = {
    number("window", &Recipe::window, 2, limits::window),
    number("hop", &Recipe::hop, 1, limits::window),
    word("repeat", &Recipe::repeat, answers),
    number("power", &Recipe::power, 0.1, 10),
    word("compress", &Recipe::compress, answers),
    number("gain", &Recipe::gain, 0.001, 1e6, compression),
    size("atoms", &Recipe::atoms, 0),
    size("components", &Recipe::components, 1, dictionary),
    number("samples", &Recipe::samples, 2, 1'000'000, dictionary),
    number("knee", &Recipe::knee, 0, 1e6, dictionary),
    word("pool", &Recipe::pool, pools),
    {"chain", [](Recipe& recipe, auto text) { recipe.chain = parse_chain(text); },
     [](const Recipe& recipe) { return chain_text(recipe.chain); }, windows},
    {"shrinkage",
     [](Recipe& recipe, auto text) {
       recipe.shrinkage =
           text == "auto" ? std::nullopt : std::optional(parse_number(text, 0.0, 1.0));
     },
     [](const Recipe& recipe) {
       return recipe.shrinkage ? fmt::to_string(*recipe.shrinkage) : "auto";
     },
     lda},
    size("min_clique", &Recipe::min_clique, 1, lda),
    number("fill", &Recipe::fill, 0, 100'000, lda),
    number("copies", &Recipe::copies, 0, 16, lda),
    word("network", &Recipe::network, answers, seek),
    word("metric", &Recipe::metric, metrics, {}),
    {"rerank", [](Recipe& recipe, auto text) { recipe.rerank = parse_depth(text); },
     [](const Recipe& recipe) {
       return recipe.rerank == all_tracks ? "all" : fmt::to_string(recipe.rerank);
     }},
};

/// Returns the names of the settings in `text`.
std::set<std::string_view> apply_settings(Recipe& recipe, std::string_view text) {
  Words names;
  for (const Setting& setting : settings) names.push_back(setting.name);
  std::set<std::string_view> given;
  for (const std::string_view part : split(text, ',')) {
    if (trimmed(part).empty()) continue;
    const auto sides = split(part, '=');
    if (sides.size() != 2) fail<UsageError>("'{}' should read SETTING=VALUE", part);
    const Setting& setting = settings[parse_word<std::size_t>(trimmed(sides[0]), names)];
    if (!given.insert(setting.name).second) fail<UsageError>("{} is set twice", setting.name);
    about<UsageError>(std::string(setting.name), [&] { setting.read(recipe, trimmed(sides[1])); });
  }
  return given;
}

Recipe preset(std::string_view method) {
  const Preset& found = presets[parse_word<std::size_t>(method, Recipe::methods())];
  Recipe recipe{.method = std::string(found.method)};
  apply_settings(recipe, found.settings);
  return recipe.yielding();
}

/// The method, and each setting that has an effect and differs from `base`, if there is one.
std::string describe(const Recipe& recipe, const Recipe* base) {
  std::string text = recipe.method;
  for (const Setting& setting : settings) {
    const std::string value = setting.write(recipe);
    if (setting.need.is_met(recipe) && (base == nullptr || setting.write(*base) != value)) {
      text += fmt::format(",{}={}", setting.name, value);
    }
  }
  return text;
}

}  // namespace

std::string_view to_string(Metric metric) { return metrics[static_cast<std::size_t>(metric)]; }
Metric parse_metric(std::string_view name) { return parse_word<Metric>(name, metrics); }

void check_metric(const Recipe& recipe) {
  if (recipe.network && recipe.metric == Metric::manhattan) {
    fail<UsageError>(
        "a network's vectors are compared by the euclidean or the cosine metric, not manhattan");
  }
}

std::size_t parse_depth(std::string_view text) {
  const auto depth = text == "all" ? all_tracks : to_number<std::size_t>(text);
  if (!depth) fail<UsageError>("a depth is a whole number or 'all', not '{}'", text);
  return *depth;
}

Recipe Recipe::parse(std::string_view text) {
  return about<UsageError>(fmt::format("recipe '{}'", text), [&] {
    const std::string_view method = split(text, ',')[0];
    Recipe recipe = preset(trimmed(method));
    const auto given = apply_settings(recipe, text.substr(method.size()));
    // A setting for windows or the chain asks for those in place of the network.
    const auto is_of_windows = [](auto name) { return name != "metric" && name != "rerank"; };
    if (!given.contains("network") && std::ranges::any_of(given, is_of_windows))
      recipe.network = false;
    // A gain with nothing to act on asks for the windows to be compressed.
    if (given.contains("gain") && !given.contains("compress") && !compression.is_met(recipe)) {
      recipe.compress = true;
    }
    for (const Setting& setting : settings) {
      if (given.contains(setting.name) && !setting.need.is_met(recipe)) {
        fail<UsageError>(
            "{} has no effect without {}", setting.name,
            recipe.network && setting.name != "network" ? windows.what : setting.need.what);
      }
    }
    if (recipe.repeat && recipe.atoms.value > 0) fail<UsageError>("atoms need repeat=no");
    check_metric(recipe);
    return recipe;
  });
}

std::vector<std::string> Recipe::methods() {
  std::vector<std::string> names;
  for (const Preset& entry : presets) names.emplace_back(entry.method);
  return names;
}

std::string Recipe::name() const {
  const Recipe base = preset(method);
  return describe(*this, &base);
}

std::string Recipe::full_text() const { return describe(*this, nullptr); }

Recipe Recipe::yielding() const {
  Recipe recipe = *this;
  recipe.atoms.chosen = recipe.components.chosen = recipe.min_clique.chosen = false;
  for (Stage& stage : recipe.chain) stage.size.chosen = false;
  return recipe;
}

bool Recipe::needs_training() const {
  return network || atoms.value > 0 || std::ranges::any_of(chain, &Stage::is_fitted);
}

bool Recipe::has(Stage::Kind kind) const {
  return !network && std::ranges::find(chain, kind, &Stage::kind) != chain.end();
}

bool Recipe::needs_cliques() const { return has(Stage::Kind::lda) && copies == 0; }

}  // namespace coverseek
