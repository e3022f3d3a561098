#pragma once

#include "backend/hypotheses.hpp"

namespace coverseek {

/// About how many multiply-adds of a matrix product take as long as aligning one pair of sections.
inline constexpr double pair_work = 3e6;

/// Converts the strength of two tracks' best hypothesis to `Alignment::score`.
double score_of(Outcome best, std::size_t sections_a, std::size_t sections_b);

/// The score from which a match counts as a cover, for a query against this many candidates.
double least_cover_score(std::size_t candidates);
/// Likewise, as possible.
double least_possible_score(std::size_t candidates);

}  // namespace coverseek
