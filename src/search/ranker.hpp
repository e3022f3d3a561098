#pragma once

// The one ranking that searches, evaluations and triplets all use. Its *head* is the candidates
// that were aligned with the query. All others follow, by distance.

#include <memory>
#include <span>
#include <vector>

#include "align/signatures.hpp"
#include "coverseek/system.hpp"
#include "index/sections.hpp"
#include "search/candidates.hpp"

namespace coverseek {

/// A candidate of the head.
struct Aligned : Neighbour {
  Outcome best;
  double merit = 0;  ///< what its ranker orders the head by; more is better
  double lead = 0;   ///< see search/passing.hpp

  /// The lower one ranks first.
  [[nodiscard]] std::pair<double, double> standing() const { return {-merit, distance}; }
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
  /// These are left out of the ranking, even if they are in the clique.
  std::span<const std::uint32_t> duplicates;
};

using Ranks = std::vector<std::uint32_t>;

/// There are two kinds: network_ranker.cpp has a network's, and vector_ranker.hpp any other's.
class Ranker {
 public:
  /// Queries are prepared in batches of about this many beats.
  static constexpr std::size_t batch_beats = 1 << 20;

  /// Computes the vectors that the candidates lack, but for any that `earlier` has in memory.
  /// `keys` are among `tracks_with_vectors`.
  static std::unique_ptr<Ranker> make(const Store& store, const System& system, Keys keys,
                                      const Runtime& runtime, KeptData earlier = {});
  virtual ~Ranker() = default;

  [[nodiscard]] const System& system() const { return system_; }
  /// How many candidates make the head: the system's `rerank`, or all if there are fewer.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  /// Picks the device for a job of this many queries, and returns how many to give at a time.
  virtual std::size_t begin(std::size_t queries, bool have_chroma) = 0;

  /// Calls `rank(queries)` for consecutive batches of these tracks of the catalog, each of at most
  /// `most` tracks.
  void for_each_batch(std::span<const Key> keys, std::size_t most, std::string_view stage,
                      const std::function<void(std::span<const Query>)>& rank);

  // Each query of these has a vector under the system, or can be given one.

  /// With a head of `depth` tracks, which is at most `depth()`.
  virtual std::vector<Top> top(std::span<const Query> queries, std::size_t k,
                               std::size_t depth) = 0;
  std::vector<Top> top(std::span<const Query> queries, std::size_t k) {
    return top(queries, k, depth_);
  }

  /// The ranks of each query's covers, ascending from 1. A tie counts against the cover.
  virtual std::vector<Ranks> cover_ranks(std::span<const Query> queries,
                                         std::span<const Relatives> relatives) = 0;

  /// Gives each entry of each query's list, which needs only its row, its standing.
  virtual void score(std::span<const Query> queries, std::vector<Head>& lists) = 0;

  Candidates candidates;
  KeptData kept;

 protected:
  Ranker(const Store& store, System system, Keys keys, Runtime runtime, KeptData earlier);

  /// Without `to_align`, they get no records. A query with no chroma gets no sections.
  std::vector<QuerySections> prepare_queries(std::span<const Query> queries, bool to_align);

  /// Sets the `best` of each entry, and its score as its `merit`.
  void align(const QuerySections& query, Head& list);

  const Store& store_;
  System system_;
  Runtime runtime_;
  std::size_t depth_;

  /// Under the system's network, or else the default one, which then only says how to align.
  CatalogIndex& index();

 private:
  [[nodiscard]] Model network() const { return system_.has_network() ? system_.model() : Model(); }

  std::optional<CatalogIndex> index_;
  std::optional<QueryMaker> make_queries_;
};

std::unique_ptr<Ranker> network_ranker(const Store& store, const System& system, Keys keys,
                                       const Runtime& runtime, KeptData earlier);

}  // namespace coverseek
