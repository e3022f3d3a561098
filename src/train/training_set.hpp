#pragma once

#include "base/random.hpp"
#include "catalog/tracks.hpp"
#include "coverseek/train.hpp"
#include "train/fit.hpp"

namespace coverseek {

/// The tracks that a recipe is fitted on.
struct TrainingSet {
  /// The first `fitted` in the order of their ids, and then the unlabelled extras.
  Keys keys;
  /// Every stage but LDA sees this many.
  std::size_t fitted = 0;
  /// What LDA sees: places in `keys`, with their classes.
  std::vector<std::size_t> lda_rows;
  Labels labels;
  std::size_t cliques = 0;  ///< the classes that are not extras
};

/// May lower the recipe's `min_clique`.
TrainingSet choose_training_set(const Store& store, Recipe& recipe, const TrainOptions& options,
                                Random& random, const Runtime& runtime);

/// Lowers a preset's size to `most`, and says so, or refuses one that the user chose. `limit` says
/// what sets `most`.
void settle(Size& size, std::string_view name, std::size_t most, std::string_view limit,
            const Runtime& runtime);

}  // namespace coverseek
