#include "coverseek/system.hpp"

#include <fmt/format.h>

#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "catalog/track_data.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

Reduction parse_reduction(std::string_view text) {
  constexpr std::string_view names[] = {"min", "meanmin", "mean"};  // as in the enumeration
  const auto* found = std::ranges::find(names, lower_case(text));
  if (found == std::end(names))
    fail<UsageError>("'{}' is not one of {}", text, fmt::join(names, ", "));
  return static_cast<Reduction>(found - names);
}

}  // namespace

Overrides Overrides::parse(const std::optional<std::string>& metric,
                           const std::optional<std::string>& rerank) {
  return {metric ? std::optional(parse_metric(*metric)) : std::nullopt,
          rerank ? std::optional(parse_depth(*rerank)) : std::nullopt};
}

System::System(Model model)
    : name_(model.name()),
      dimensions_(model.dimensions()),
      settings_{model.recipe().metric, model.recipe().rerank},
      model_(std::move(model)) {}

System::System(std::string text, std::size_t dimensions)
    : name_(std::move(text)), dimensions_(dimensions) {
  about<UsageError>(fmt::format("model '{}'", name_), [&] {
    std::set<std::string> given;
    for (const auto part : split(std::string_view(name_).substr(imported_name().size()), ',')) {
      if (trimmed(part).empty()) continue;
      const auto sides = split(part, '=');
      if (sides.size() != 2) fail("'{}' should read SETTING=VALUE", part);
      const std::string setting = lower_case(trimmed(sides[0]));
      const std::string_view value = trimmed(sides[1]);
      if (!given.insert(setting).second) fail("{} is set twice", setting);
      if (setting == "metric") {
        settings_.metric = parse_metric(value);
      } else if (setting == "reduce") {
        reduction_ = parse_reduction(value);
      } else if (setting == "rerank") {
        settings_.rerank = parse_depth(value);
      } else {
        fail("imported vectors take metric, reduce and rerank, not '{}'", setting);
      }
    }
  });
}

System System::choose(const Catalog& catalog, const std::string& text) {
  std::vector<DataSet> imports = data_sets(catalog.store());
  std::erase_if(imports, [](const DataSet& set) { return !set.imported; });
  std::vector<std::string> choices = Recipe::methods();
  const bool only_vectors = !has_chroma(catalog.store());
  for (const DataSet& set : imports) {
    if (text.empty() && only_vectors && imports.size() == 1) return {set.name, set.columns};
    if (text.substr(0, text.find(',')) == set.name) return {text, set.columns};
    choices.push_back(set.name);
  }
  if (text.empty() && only_vectors && !imports.empty()) {
    fail<UsageError>("the catalog has several sets of vectors, so name one as the model: {}",
                     fmt::join(choices.end() - imports.size(), choices.end(), ", "));
  }
  if (text.empty()) return {};

  std::error_code ignored;
  if (std::filesystem::is_regular_file(text, ignored)) return Model::load(text);
  if (std::ranges::find(choices, lower_case(trimmed(split(text, ',')[0]))) == choices.end()) {
    fail("there is no model '{}': it is not a file, nor one of {}", text, fmt::join(choices, ", "));
  }
  return Model(Recipe::parse(text));
}

System System::with(const Overrides& overrides) const {
  System changed = *this;
  changed.settings_ = {overrides.metric.value_or(settings_.metric),
                       overrides.rerank.value_or(settings_.rerank)};
  if (model_ && changed.settings_.metric != settings_.metric) {
    // Fourier coefficients that no stage has mixed are weighted for the metric: see `make_plan`.
    Parameters parameters = model_->parameters();
    parameters.recipe.metric = changed.settings_.metric;
    changed.model_.emplace(std::move(parameters), name_);
  }
  return changed;
}

const Model& System::model() const {
  if (!model_) fail<UsageError>("'{}' is a set of imported vectors, not a model", name_);
  return *model_;
}

}  // namespace coverseek
