#pragma once

// From the places where tracks match a long recording to its set list.

#include <functional>
#include <vector>

#include "align/path.hpp"
#include "coverseek/scan.hpp"

namespace coverseek {

/// Beats of a recording, from `first` up to `end`.
struct Span {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
  [[nodiscard]] Span common(Span other) const {
    const std::size_t from = std::max(first, other.first);
    return {from, std::max(from, std::min(end, other.end))};
  }
  [[nodiscard]] Span hull(Span other) const {
    return {std::min(first, other.first), std::max(end, other.end)};
  }
};

/// The stretches of music between the pauses, which are some seconds of silence, noise or applause.
std::vector<Span> between_pauses(TimedChroma recording);

struct Hit {
  std::uint32_t track;
  Alignment alignment;
  std::size_t track_beats;
  double distance;
};

struct Performance {
  Span span;
  std::optional<Hit> hit;  ///< its best, if it is identified
};

/// The performances in order of time, and the unidentified music between them. `same_work` says
/// whether two tracks are versions of one song.
std::vector<Performance> performances(
    TimedChroma recording, std::vector<Hit> hits,
    const std::function<bool(std::uint32_t, std::uint32_t)>& same_work);

}  // namespace coverseek
