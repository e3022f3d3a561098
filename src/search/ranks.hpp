#pragma once

#include <span>
#include <vector>

#include "search/reranker.hpp"

namespace coverseek {

/// All of these are candidates. Both lists are ascending, and may hold the query itself.
struct RankQuery {
  Key key;
  const Keys* clique;
  const Keys* duplicates;  ///< left out of the ranking, even if they are in the clique
};

/// The ranks of each query's covers, ascending from 1. A tie counts against the cover.
///
/// Past the reranked head, nothing is sorted but the covers: one sweep counts the tracks that are
/// no farther than each.
std::vector<std::vector<std::uint32_t>> cover_ranks(const Store& store, Ranker& ranker,
                                                    Reranker& reranker,
                                                    std::span<const RankQuery> queries,
                                                    const Runtime& runtime);

}  // namespace coverseek
