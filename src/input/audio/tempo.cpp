#include "input/audio/tempo.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/portable.hpp"
#include "input/audio/onsets.hpp"

namespace coverseek::audio {
namespace {

constexpr std::size_t shortest_lag = 28;  // 268 beats a minute
constexpr std::size_t longest_lag = 150;  // 50 beats a minute
constexpr std::size_t lags = longest_lag - shortest_lag + 1;
constexpr std::size_t block = 500;  // frames that share a tempo: 4 seconds

constexpr double preferred_lag = 60 * onset_rate / 120;
constexpr double preference_octaves = 0.7;
/// What it costs to jump to any other tempo, and to move to the next lag. Both are in units of a
/// block's score, which is about 0.5 for a clear beat.
constexpr float cost_of_change = 2;
constexpr float cost_of_drift = 0.1;

using Scores = std::array<float, lags>;

/// How well each lag explains the block that starts at `first`.
Scores score_block(std::span<const float> strengths, std::size_t first) {
  std::array<float, 4 * longest_lag + 3> correlation{};
  for (std::size_t i = first; i < std::min(first + block, strengths.size()); ++i) {
    const std::size_t reach = std::min(correlation.size(), strengths.size() - i);
    for (std::size_t lag = 0; lag < reach; ++lag)
      correlation[lag] += strengths[i] * strengths[i + lag];
  }
  // A true beat repeats at its multiples too, whose lags need not be whole.
  const auto around = [&](std::size_t lag, std::size_t reach) {
    return std::ranges::max(std::span(correlation).subspan(lag - reach, 2 * reach + 1));
  };
  Scores scores;
  for (std::size_t lag = shortest_lag; lag <= longest_lag; ++lag) {
    const double octaves = std::log2(static_cast<double>(lag) / preferred_lag) / preference_octaves;
    const float support = correlation[lag] + around(2 * lag, 1) / 2 + around(4 * lag, 2) / 2;
    // The small constant lets the preferred tempo win where there are no onsets at all.
    scores[lag - shortest_lag] =
        static_cast<float>(std::exp(-octaves * octaves / 2) * (support / block + 0.01));
  }
  return scores;
}

}  // namespace

std::vector<float> beat_periods(std::span<const float> strengths) {
  // Viterbi: the best total of a path that ends at each lag, and where each came from.
  Scores totals{};
  std::vector<std::array<std::uint8_t, lags>> origins(divide_up(strengths.size(), block));
  const auto best_lag = [&] {
    return static_cast<std::size_t>(std::ranges::max_element(totals) - totals.begin());
  };
  for (std::size_t b = 0; b < origins.size(); ++b) {
    Scores next = score_block(strengths, b * block);
    const std::size_t leader = best_lag();
    for (std::size_t lag = 0; lag < lags; ++lag) {
      std::pair best(totals[leader] - cost_of_change, leader);
      for (std::size_t from = std::max<std::size_t>(lag, 1) - 1; from < std::min(lag + 2, lags);
           ++from) {
        best = std::max(best, {totals[from] - (from == lag ? 0 : cost_of_drift), from});
      }
      next[lag] += best.first - totals[leader];
      origins[b][lag] = static_cast<std::uint8_t>(best.second);
    }
    totals = next;
  }

  std::vector<float> periods(strengths.size());
  for (std::size_t b = origins.size(), lag = best_lag(); b-- > 0; lag = origins[b][lag]) {
    std::fill_n(&periods[b * block], std::min(block, periods.size() - b * block),
                static_cast<float>(shortest_lag + lag));
  }
  return periods;
}

}  // namespace coverseek::audio
