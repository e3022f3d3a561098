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
#include <vector>

#include "base/portable.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

inline constexpr std::size_t run_beats = 6;
inline constexpr int gain_shift = 9;

/// A beat's chroma as it is aligned. Its L2 norm is at most `longest_harmony`, so a run fits int16.
using Harmony = std::array<std::int8_t, pitch_classes>;
inline constexpr int longest_harmony = 73;

/// At half tempo, each two beats become their mean. Rounding toward zero keeps the norm's limit.
COVERSEEK_PORTABLE std::int8_t mean_bin(std::int8_t first, std::int8_t second) {
  return static_cast<std::int8_t>((first + second) / 2);
}

/// At most `longest_sequence` beats.
using Sequence = std::span<const Harmony>;
inline constexpr std::size_t longest_sequence = 1024;

inline std::vector<Harmony> at_half_tempo(Sequence beats) {
  std::vector<Harmony> means(beats.size() / 2);
  for (std::size_t n = 0; n < means.size(); ++n) {
    for (std::size_t p = 0; p < pitch_classes; ++p)
      means[n][p] = mean_bin(beats[2 * n][p], beats[2 * n + 1][p]);
  }
  return means;
}

struct AlignmentJob {
  /// The two sequences. Each is twice the number of a section, plus 1 if it is at half tempo.
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::int16_t bar = 0;      ///< not negative
  std::int16_t penalty = 0;  ///< not negative
  std::int32_t key = 0;      ///< 0..11
};

/// Every H of one job, as a's beats × b's, for tracing its path. The CPU computes it.
Matrix<std::int16_t> alignment_table(Sequence a, Sequence b, const AlignmentJob& job);

}  // namespace coverseek
