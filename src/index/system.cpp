#include "coverseek/system.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "catalog/track_data.hpp"
#include "model/parameters.hpp"

namespace coverseek {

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

System System::choose(const Catalog& catalog, const std::string& text) {
  std::vector<DataSet> imports = data_sets(catalog.store());
  std::erase_if(imports, [](const DataSet& set) { return !set.imported; });
  std::vector<std::string> choices = Recipe::methods();
  const bool only_vectors = !has_chroma(catalog.store());
  for (const DataSet& set : imports) {
    if (text.empty() ? only_vectors && imports.size() == 1 : text == set.name)
      return {set.name, set.columns};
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
