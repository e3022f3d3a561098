#pragma once

// The one ranking that searches, evaluations and triplets all use. Its *head* is the candidates
// that were aligned with the query, by score and then by distance. All others follow, by distance.

#include <optional>
#include <span>
#include <vector>

#include "index/embedding.hpp"
#include "search/candidates.hpp"

namespace coverseek {

/// A candidate of the head.
struct Aligned : Neighbour {
  BestHypothesis best;

  /// The lower one ranks first.
  [[nodiscard]] std::pair<double, double> standing() const { return {-best.score, distance}; }
};
using Head = std::vector<Aligned>;

/// The first candidates of a ranking. Those that tie go by id.
struct Top {
  Head head;
  std::vector<Neighbour> rest;
  std::size_t aligned = 0;  ///< the length of the whole head
};

/// The rows that are related to a query. Both lists are ascending, and may hold the query's own.
struct Relatives {
  std::span<const std::uint32_t> clique;
  std::span<const std::uint32_t>
      duplicates;  ///< left out of the ranking, even if they are in the clique
};

class Ranker {
 public:
  /// Queries and candidates are prepared for alignment in batches of about this many beats.
  static constexpr std::size_t batch_beats = 1 << 20;

  Ranker(const Store& store, System system, TrackVectors vectors, const Runtime& runtime);

  /// How many candidates make the head.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  /// Picks the device for a job of this many queries, and returns how many to give at a time.
  std::size_t begin(std::size_t queries, bool have_chroma = true);

  /// For tracks that `why_no_vector` has nothing against.
  Matrix<float> embed(std::span<const Chroma> tracks);

  /// Calls `rank(queries)` for consecutive batches of these tracks of the catalog, each of at most
  /// `most` tracks. A track that is no candidate comes without a vector.
  void for_each_batch(std::span<const Key> keys, std::size_t most, std::string_view stage,
                      const std::function<void(std::span<Query>)>& rank);

  std::vector<Top> top(std::span<const Query> queries, std::size_t k);

  /// The ranks of each query's covers, ascending from 1. A tie counts against the cover. Past the
  /// head nothing is sorted but the covers: one sweep counts the tracks that are no farther than
  /// each.
  std::vector<std::vector<std::uint32_t>> cover_ranks(std::span<const Query> queries,
                                                      std::span<const Relatives> relatives);

  /// Gives each entry of each query's list, which needs only its row, its distance and its score.
  /// With a depth of 0, the scores stay 0.
  void score(std::span<const Query> queries, std::vector<Head>& lists);

  Candidates candidates;

 private:
  std::vector<Head> heads(std::span<const Query> queries);
  std::vector<Head> shortlists(std::span<const Query> queries);
  void align(std::span<const Query> queries, std::vector<Head>& lists);

  const Store& store_;
  System system_;
  Runtime runtime_;
  std::size_t depth_;
  std::optional<TrackEmbedder> embedder_;
  Align align_;
};

}  // namespace coverseek
