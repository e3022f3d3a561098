#pragma once

// What an evaluation asks of a contender, whether that is a system or a matrix.

#include <functional>
#include <memory>

#include "search/eval_tracks.hpp"
#include "search/ranker.hpp"

namespace coverseek {

using RowList = std::vector<std::uint32_t>;

/// One contender's ranking of some references. A *row* is a reference's place among them. A query
/// is left out of its own ranking, and need not be a reference.
class Retrieval {
 public:
  /// Two rows for one query, of which the first should stand higher.
  using Contest = std::array<std::uint32_t, 2>;
  /// Takes the distances of consecutive queries, from number `first` on, and may change them.
  using TakeDistances = std::function<void(std::size_t first, MatrixView<double> distances)>;

  /// The references, and later the queries, are among those of the contender's `Selection`.
  static std::unique_ptr<Retrieval> make(const EvalTracks& tracks, const Contender& contender,
                                         Keys references, const Runtime& runtime);
  virtual ~Retrieval() = default;

  /// How many references are aligned with each query.
  [[nodiscard]] virtual std::size_t depth() const = 0;
  [[nodiscard]] virtual std::string device() const = 0;

  /// As `Ranker::cover_ranks`.
  virtual std::vector<Ranks> cover_ranks(std::span<const Key> queries,
                                         std::span<const Relatives> relatives) = 0;
  /// The first `k` rows of each query's ranking.
  virtual std::vector<RowList> top(std::span<const Key> queries, std::size_t k) = 0;
  /// Gives a distance to every reference, with the order and the ties of the ranking. That of a
  /// query to itself is 0.
  virtual void distances(std::span<const Key> queries, const TakeDistances& take) = 0;
  /// For how many of the queries the first row of its contest stands strictly higher.
  virtual std::size_t wins(std::span<const Key> queries, std::span<const Contest> contests) = 0;
};

std::unique_ptr<Retrieval> system_retrieval(const Store& store, const System& system,
                                            Keys references, const Runtime& runtime);
std::unique_ptr<Retrieval> matrix_retrieval(const EvalTracks& tracks, const Distances& matrix,
                                            Keys references, const Runtime& runtime);

inline std::unique_ptr<Retrieval> Retrieval::make(const EvalTracks& tracks,
                                                  const Contender& contender, Keys references,
                                                  const Runtime& runtime) {
  if (const System* system = contender.system())
    return system_retrieval(*tracks.store(), *system, std::move(references), runtime);
  return matrix_retrieval(tracks, *contender.distances(), std::move(references), runtime);
}

/// The row of a track, or `no_track` if it is no reference.
inline std::uint32_t row_among(const Keys& references, Key key) {
  return contains(references, key) ? position(references, key) : no_track;
}

/// `Retrieval::distances` gives about this many values at a time.
inline constexpr std::size_t batch_distances = 1 << 21;

}  // namespace coverseek
