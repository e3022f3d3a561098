#pragma once

// Reading a ranking from one query's distances to all references. `self` is the query's own row, or
// `no_track`. Both functions overwrite the distances.

#include "search/ranker.hpp"

namespace coverseek {

/// The ranks of the covers, ascending from 1. A tie counts against the cover.
Ranks ranks_in(std::span<double> distances, std::uint32_t self, const Relatives& relatives);

/// 1 if the middle one of the covers is farther than most other tracks, −1 if it is nearer, and
/// else 0. It looks at a sample of those.
int covers_side(std::span<double> distances, std::uint32_t self, const Relatives& relatives);

}  // namespace coverseek
