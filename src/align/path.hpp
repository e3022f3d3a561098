#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "backend/hypotheses.hpp"
#include "coverseek/compare.hpp"

namespace coverseek {

struct TimedChroma {
  Chroma chroma;
  std::span<const float> times;  ///< may be empty, or NaN

  [[nodiscard]] bool has_times() const {
    return times.size() == chroma.size() && times.size() > 1 && times.back() > times.front();
  }
  /// When a beat starts, or NaN if that is unknown. The last is as long as the one before.
  [[nodiscard]] double seconds(std::size_t beat) const {
    if (!has_times()) return NAN;
    return beat < times.size() ? times[beat] : 2.0 * times.back() - times[times.size() - 2];
  }
  [[nodiscard]] Stretch stretch(std::size_t first, std::size_t end) const {
    return {first, end, seconds(first), seconds(end)};
  }
};

/// Beats of two tracks that correspond, ascending.
using Path = decltype(Comparison::path);

/// The best path of a hypothesis between these sections of two tracks, without any ends that do
/// not really match. With `beyond`, it goes on past the sections for as long as the tracks match.
/// It is empty if nothing aligns.
Path trace_path(Chroma a, Chroma section_a, Chroma b, Chroma section_b,
                const Hypothesis& hypothesis, bool beyond);

}  // namespace coverseek
