#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "align/hypotheses.hpp"
#include "backend/context.hpp"

namespace coverseek {

/// A track, ready to be aligned.
using Sections = std::vector<Section>;

std::vector<Sections> prepare_sections(std::span<const Chroma> tracks, const Workers& workers);

/// An index into each of two lists of tracks.
struct Pair {
  std::uint32_t a;
  std::uint32_t b;
};

struct BestHypothesis {
  double score = 0;
  Hypothesis hypothesis;  ///< its `unit_strength` is 0 if nothing aligns
};

/// About how many multiply-adds of a matrix product take as long as one pair of sections.
inline constexpr double pair_work = 1e7;

/// Has the contract of `Aligner::align`.
using Align = std::function<std::vector<std::int16_t>(std::span<const Sequence>,
                                                      std::span<const AlignmentJob>)>;

/// Aligns on the runtime's current device, and moves to the CPU if the GPU is given up.
Align aligner_of(const Runtime& runtime);

/// Tries every hypothesis of each pair, in bounded memory. A GPU is quickest if neighbouring pairs
/// have the same `a`.
std::vector<BestHypothesis> align_pairs(std::span<const Sections> a, std::span<const Sections> b,
                                        std::span<const Pair> pairs, const Align& align,
                                        const Runtime& runtime);

}  // namespace coverseek
