#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "catalog/tracks.hpp"
#include "coverseek/evaluate.hpp"

namespace coverseek {

/// Places points in the unit square so that near ones stay near, by van der Maaten and Hinton's
/// t-SNE. `distances` is points × points, for two or more. The time is quadratic in the points.
std::vector<std::complex<float>> tsne(MatrixView<const float> distances);

/// A 2-D map of the queries' vectors, coloured by clique. It samples the cliques if they are many.
class CliqueMap {
 public:
  CliqueMap(const Store& store, std::span<const QueryRanks> queries);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::string svg(const System& system, const Runtime& runtime) const;

 private:
  [[nodiscard]] Matrix<float> distances(const System& system, const Runtime& runtime) const;

  const Store& store_;
  Keys keys_;                      // clique by clique
  std::vector<std::size_t> ends_;  // of each clique among the keys
};

/// The track of a query. Throws if the catalog lacks it.
Key key_of(const Store& store, const QueryRanks& query);

}  // namespace coverseek
