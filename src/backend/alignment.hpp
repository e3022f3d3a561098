#pragma once

// The definition of an alignment: Smith and Waterman's, in integers, so that every device gets the
// same answer. For beat i of sequence a and beat j of sequence b, with zeros before the first:
//
//     product(i, j) = Σ a[i][p] · b[j][(p + key) mod 12]       over the pitch classes p
//     run(i, j)     = Σ product(i − n, j − n)                  over n < run_beats
//     gain(i, j)    = max(run(i, j) − bar, −32768) >> gain_shift
//     step(i, j)    = max(H(i − 1, j − 1), H(i − 1, j − 2) − penalty, H(i − 2, j − 1) − penalty)
//     H(i, j)       = step(i, j) + gain(i, j), held to 0..32767
//
// So a *run* is the similarity of the last `run_beats` beats in one transposition, the *bar* is the
// threshold above which a run adds to the score, and H is the best score of a path that ends in a
// cell. The result of a job is the largest H.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "coverseek/track.hpp"

namespace coverseek {

inline constexpr std::size_t run_beats = 6;
inline constexpr int gain_shift = 9;

/// A beat's chroma as it is aligned. Its L2 norm is at most `longest_harmony`, so a run fits int16.
using Harmony = std::array<std::int8_t, pitch_classes>;
inline constexpr int longest_harmony = 73;

/// From 1 to `longest_sequence` beats.
using Sequence = std::span<const Harmony>;
inline constexpr std::size_t longest_sequence = 1024;

struct AlignmentJob {
  std::uint32_t a = 0;  ///< indices into a list of sequences
  std::uint32_t b = 0;
  std::int16_t bar = 0;      ///< not negative
  std::int16_t penalty = 0;  ///< not negative
  std::int32_t key = 0;      ///< 0..11
};

/// Every H of one job, as a's beats × b's, for tracing its path. The CPU computes it.
Matrix<std::int16_t> alignment_table(Sequence a, Sequence b, const AlignmentJob& job);

}  // namespace coverseek
