#pragma once

#include "base/random.hpp"
#include "catalog/tracks.hpp"
#include "coverseek/train.hpp"
#include "train/fit.hpp"

namespace coverseek {

/// The tracks that a recipe is fitted on.
struct TrainingSet {
  /// First the `fitted` tracks, in the order of their ids. Then come the extras: unlabelled tracks
  /// that the recipe's `fill` adds for LDA, each as a class of its own.
  Keys keys;
  /// How many of `keys` the stages other than LDA are fitted on.
  std::size_t fitted = 0;
  /// The tracks that LDA is fitted on, or a network is tested on, as indices into `keys`. `labels`
  /// has their classes.
  std::vector<std::size_t> lda_rows;
  Labels labels;
  std::size_t cliques = 0;  ///< the classes that are not extras
};

/// May lower the recipe's `min_clique`.
TrainingSet choose_training_set(const Store& store, Recipe& recipe, const TrainOptions& options,
                                Random& random, const Runtime& runtime);

/// A part of the track, as another band, microphone or beat tracker might give it. LDA learns from
/// such copies what to ignore, with no list of covers.
std::vector<Beat> altered_copy(Chroma chroma, Random& random);

/// The built-in network, with its head fitted to the set's `tracks`, if that does better on them.
std::shared_ptr<const Network> fit_network(std::span<const Chroma> tracks, const TrainingSet& set,
                                           Random& random, const Runtime& runtime);

/// If `size` exceeds `most`, this lowers a preset's size with a notice, and refuses a size that the
/// user chose. `limit` tells the user what sets `most`.
void settle(Size& size, std::string_view name, std::size_t most, std::string_view limit,
            const Runtime& runtime);

}  // namespace coverseek
