#pragma once

// Cuts a ranking down to what an answer wants. A track *passes* if it is likely a cover or a copy.

#include "coverseek/search.hpp"
#include "search/ranker.hpp"

namespace coverseek {

/// How much of a ranking `cut_to_wanted` has to see. `depth` is the ranker's.
std::size_t places_to_rank(Wanted wanted, const System& system, std::size_t depth);

/// Leaves the wanted matches in `top`, and returns whether that cut off one that passes. `keys` has
/// the track of each row, and `candidates` is how many of them the query was ranked against.
bool cut_to_wanted(Top& top, Wanted wanted, TimedChroma query, const Store& store, const Keys& keys,
                   std::size_t candidates);

}  // namespace coverseek
