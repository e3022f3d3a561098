#pragma once

// The ranking of a system that is not a network. The head is the nearest tracks, by their score and
// then by distance.

#include <optional>

#include "search/ranker.hpp"
#include "search/vector_search.hpp"

namespace coverseek {

class VectorRanker final : public Ranker {
 public:
  VectorRanker(const Store& store, const System& system, Keys keys, const Runtime& runtime,
               KeptData earlier);

  std::size_t begin(std::size_t queries, bool have_chroma) override;
  std::vector<Top> top(std::span<const Query> given, std::size_t k, std::size_t depth) override;
  /// Past the head nothing is sorted but the covers: one sweep counts the tracks that are no
  /// farther than each.
  std::vector<Ranks> cover_ranks(std::span<const Query> given,
                                 std::span<const Relatives> relatives) override;
  void score(std::span<const Query> given, std::vector<Head>& lists) override;

 private:
  /// The same queries, each with a vector. Those last until the next call.
  std::vector<Query> with_vectors(std::span<const Query> queries);
  Matrix<float> embed(std::span<const Chroma> tracks);
  std::vector<Head> heads(std::span<const Query> queries, std::size_t depth);
  std::vector<Head> shortlists(std::span<const Query> queries, std::size_t depth);

  VectorSearch search_;
  std::optional<TrackEmbedder> embedder_;
  Matrix<float> embedded_;              // the vectors of queries from outside the catalog
  std::optional<TrackVectors> others_;  // and of its tracks that are no candidates
  std::vector<bool> checked_;           // the relatives that are known to be finite
};

}  // namespace coverseek
