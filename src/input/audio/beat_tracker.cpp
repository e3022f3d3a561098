#include "input/audio/beat_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace coverseek::audio {
namespace {

/// A gap costs this times the square of the logarithm of its ratio to the period.
constexpr float tightness = 100;

}  // namespace

std::vector<std::size_t> track_beats(std::span<const float> strengths,
                                     std::span<const float> periods) {
  if (strengths.empty()) return {};
  std::vector<double> totals(strengths.size());       // float32 would lose an onset after an hour
  std::vector<std::uint16_t> gaps(strengths.size());  // to the previous beat; 0 for the first
  std::vector<double> costs;
  for (std::size_t frame = 0; frame < strengths.size(); ++frame) {
    const auto period = static_cast<std::size_t>(periods[frame]);
    if (frame == 0 || periods[frame] != periods[frame - 1]) {
      costs.resize(2 * period + 1);
      for (std::size_t gap = 1; gap < costs.size(); ++gap) {
        costs[gap] = tightness * std::pow(std::log(static_cast<double>(gap) / periods[frame]), 2);
      }
    }
    double best = frame < period ? 0 : -INFINITY;
    for (std::size_t gap = period / 2; gap <= std::min(frame, 2 * period); ++gap) {
      const double total = totals[frame - gap] - costs[gap];
      if (total <= best) continue;
      best = total;
      gaps[frame] = static_cast<std::uint16_t>(gap);
    }
    totals[frame] = best + strengths[frame];
  }

  const auto last_period =
      std::span(totals).last(std::min(totals.size(), static_cast<std::size_t>(periods.back())));
  std::vector<std::size_t> beats{
      static_cast<std::size_t>(&*std::ranges::max_element(last_period) - totals.data())};
  while (gaps[beats.back()] > 0) beats.push_back(beats.back() - gaps[beats.back()]);
  std::ranges::reverse(beats);
  return beats;
}

}  // namespace coverseek::audio
