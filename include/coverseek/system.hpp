#pragma once

#include <optional>
#include <string>

#include "coverseek/catalog.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// How a query's candidates are ranked.
struct SearchSettings {
  Metric metric = Metric::euclidean;
  std::size_t rerank = 0;  ///< how many of the nearest tracks are aligned, or `all_tracks`
};

/// Settings to use in place of a system's own, as the options `--metric` and `--rerank` give them.
struct Overrides {
  std::optional<Metric> metric;
  std::optional<std::size_t> rerank;

  static Overrides parse(const std::optional<std::string>& metric,
                         const std::optional<std::string>& rerank);
};

/// What a search ranks by, and what an evaluation scores: vectors for the tracks, and the settings
/// to rank them with. The vectors are either a model's, or another system's that were imported.
class System {
 public:
  /// With the settings of the model's recipe.
  System(Model model = Model());

  /// Imported vectors. `text` is their name, with any settings. `choose` finds the dimensions.
  System(std::string text, std::size_t dimensions);

  /// Finds what the option `--model` names: a model file, a recipe that needs no training, or
  /// vectors that were imported into the catalog. Those take settings after their name, as in
  /// "mine,metric=cosine,reduce=meanmin,rerank=100". Empty text gives the default.
  static System choose(const Catalog& catalog, const std::string& text = "");

  [[nodiscard]] System with(const Overrides& overrides) const;

  /// For imported vectors, it includes the settings that they were chosen with.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The name that imported vectors have in the catalog.
  [[nodiscard]] std::string imported_name() const { return name_.substr(0, name_.find(',')); }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] const SearchSettings& settings() const { return settings_; }
  /// It matters only for imported vectors, where a track may have several.
  [[nodiscard]] Reduction reduction() const { return reduction_; }
  /// Then there is no model, and no way to make more vectors.
  [[nodiscard]] bool is_imported() const { return !model_; }
  /// Then each query is tried in every key and at three tempos, against each section of a track.
  [[nodiscard]] bool has_network() const { return model_ && model_->recipe().network; }
  /// Throws if the vectors are imported.
  [[nodiscard]] const Model& model() const;

 private:
  std::string name_;
  std::size_t dimensions_;
  SearchSettings settings_;
  Reduction reduction_ = Reduction::min;
  std::optional<Model> model_;
};

}  // namespace coverseek
