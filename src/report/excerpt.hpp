#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/harmony.hpp"
#include "coverseek/compare.hpp"

namespace coverseek {

/// A round step between the labels of an axis that spans so many seconds, or else beats.
long tick_step(double span, bool timed);

/// The part of a track that a plot shows: all of a song, or the beats around the match in a longer
/// recording. Places on it run from 0 to 1, evenly in beats.
class Excerpt {
 public:
  struct Tick {
    double place;
    std::string label;
  };

  /// `side` is 0 for A and 1 for B.
  Excerpt(const Track& track, const Comparison& comparison, std::size_t side);

  [[nodiscard]] Chroma chroma() const { return Chroma(track_.chroma).subspan(first_, size_); }
  /// The beats as they are aligned, at the tempo that matched. Empty if the excerpt is featureless.
  [[nodiscard]] std::vector<Harmony> harmonies() const;

  [[nodiscard]] double place(std::size_t beat) const;
  /// At round times, or at round beats if the times are not known.
  [[nodiscard]] std::vector<Tick> ticks() const;
  /// Which part matches, and whether some of the track is not shown.
  [[nodiscard]] std::string caption() const;

 private:
  const Track& track_;
  Stretch match_;
  std::size_t view_ = 0;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
  bool timed_;
};

}  // namespace coverseek
