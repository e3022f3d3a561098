#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/hypotheses.hpp"
#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek {

/// A track's sections: one for each of its `sections`.
using Sections = std::vector<Section>;

std::vector<Sections> prepare_sections(std::span<const Chroma> tracks, const Workers& workers);

/// Places in two lists of tracks.
struct Pair {
  std::uint32_t a;
  std::uint32_t b;
};

struct BestHypothesis {
  double score = 0;
  Hypothesis hypothesis;  ///< of no worth, if nothing aligns
};

/// About how many multiply-adds of a matrix product take as long as one pair of songs.
inline constexpr double pair_work = 1e7;

/// Runs each pair's hypotheses, in bounded memory.
std::vector<BestHypothesis> align_pairs(std::span<const Sections> a, std::span<const Sections> b,
                                        std::span<const Pair> pairs, Aligner& aligner,
                                        const Workers& workers);

}  // namespace coverseek
