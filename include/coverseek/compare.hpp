#pragma once

// Whether two recordings are the same song, and where. docs/alignment.md has the method.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "coverseek/runtime.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

enum class Verdict : std::uint8_t {
  none,   ///< chance could explain the match
  cover,  ///< likely another version of the song
  copy,   ///< likely the same recording, or a part of it
  /// unlikely by chance, but short of proof; or only a short passage is shared
  possible,
};

std::string_view to_string(Verdict verdict);

/// The part of a track that matches.
struct Stretch {
  std::size_t first_beat = 0;
  std::size_t end_beat = 0;  ///< equal to the first if nothing matches
  double start = 0;          ///< in seconds; NaN if the track's beats have no times
  double end = 0;
};

/// The best local alignment of a track A, or a query, with a track B.
struct Alignment {
  /// About one unrelated pair in 10^score does as well. It depends on the two tracks alone.
  double score = 0;
  Verdict verdict = Verdict::none;  ///< allowing for how many tracks were searched
  int transpose = 0;                ///< semitones from A up to B, 0..11
  double tempo_ratio = 1;           ///< B's tempo over A's; by beats if either has no times
  Stretch a;
  Stretch b;

  /// Whether B is likely a cover or a copy of A.
  [[nodiscard]] bool is_cover() const {
    return verdict == Verdict::cover || verdict == Verdict::copy;
  }
};

struct Comparison {
  Alignment alignment;
  /// Beats of A and of B that correspond, ascending.
  std::vector<std::array<std::size_t, 2>> path;
};

Comparison compare(const Track& a, const Track& b, const Runtime& runtime = Runtime());

/// Writes an SVG picture of the two chromagrams, their similarity, and the path.
void plot(const Track& a, const Track& b, const Comparison& comparison,
          const std::filesystem::path& path);

}  // namespace coverseek
