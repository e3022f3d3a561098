#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "search/eval_tracks.hpp"

namespace coverseek {

/// Places points in the unit square so that near ones stay near, by van der Maaten and Hinton's
/// t-SNE. `distances` is points × points, for two or more. The time is quadratic in the points.
std::vector<std::complex<float>> tsne(MatrixView<const float> distances);

/// A 2-D map of the queries, coloured by clique. It samples the cliques if they are many, and
/// leaves out those with one query.
class CliqueMap {
 public:
  CliqueMap(const EvalTracks& tracks, std::span<const QueryRanks> queries);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  /// By the contender's distances before any reranking. A matrix that lacks some gets a sentence.
  [[nodiscard]] std::string svg(const Contender& contender, const Runtime& runtime) const;

 private:
  [[nodiscard]] Matrix<float> places(const Contender& contender, const Runtime& runtime) const;

  const EvalTracks& tracks_;
  Keys keys_;                      // clique by clique
  std::vector<std::size_t> ends_;  // of each clique among the keys
};

/// The tracks with these ids. Throws if one is missing.
Keys keys_in_report(const EvalTracks& tracks, const Names& ids);

}  // namespace coverseek
