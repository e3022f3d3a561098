#pragma once

// Two tracks are aligned in several ways, each a hypothesis, and the best hypothesis is their
// score.

#include <cstdint>
#include <span>
#include <vector>

#include "align/harmony.hpp"

namespace coverseek {

/// Beat for beat, and either track at half the other's tempo, each in its likeliest keys.
struct Hypothesis {
  std::uint16_t section_a = 0;
  std::uint16_t section_b = 0;
  std::uint8_t view_a = 0;
  std::uint8_t view_b = 0;
  AlignmentJob job;  ///< without its sequences
  float worth = 0;   ///< of one unit of the job's result, in strength
};

/// A hypothesis's strength is its result in standard deviations of the pair's runs, scaled for the
/// lengths of the two sequences.
void add_hypotheses(std::span<const Section> a, std::span<const Section> b,
                    std::vector<Hypothesis>& hypotheses);

/// `Alignment::score`, for the greatest strength of the hypotheses of two tracks.
double score_of(float strength, std::size_t sections_a, std::size_t sections_b);

/// The least score of a cover, where a query met this many candidates.
double least_cover_score(std::size_t candidates);

}  // namespace coverseek
