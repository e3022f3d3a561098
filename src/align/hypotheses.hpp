#pragma once

// It is not known beforehand in which key, at which tempo, or in which of their sections two tracks
// match. Each guess at those is a hypothesis, and is aligned. The strongest gives the pair's score.
//
// A hypothesis's *strength* is the result of its alignment, in units of what unrelated tracks of
// these lengths would reach.

#include <cstdint>
#include <span>
#include <vector>

#include "align/harmony.hpp"

namespace coverseek {

struct Hypothesis {
  std::uint16_t section_a = 0;
  std::uint16_t section_b = 0;
  std::uint8_t view_a = 0;  ///< an index into `Section::views`
  std::uint8_t view_b = 0;
  AlignmentJob job;         ///< its `a` and `b` are not set
  float unit_strength = 0;  ///< the strength of a result of 1
};

/// The hypotheses for section `i` of track `a` and section `j` of track `b`. They try equal tempos
/// and either track at half tempo, each in its likeliest keys. A featureless section has none.
std::vector<Hypothesis> hypotheses_for(std::span<const Section> a, std::uint16_t i,
                                       std::span<const Section> b, std::uint16_t j);

/// Converts the strength of two tracks' best hypothesis to `Alignment::score`.
double score_of(float strength, std::size_t sections_a, std::size_t sections_b);

/// The score from which a match counts as a cover, for a query against this many candidates.
double least_cover_score(std::size_t candidates);

}  // namespace coverseek
