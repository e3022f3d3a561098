#include "align/regularity.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace coverseek {
namespace {

constexpr std::size_t shortest_loop = 4, longest_lag = 256;

std::span<const std::int8_t> bins_of(Sequence beats) {
  return values_in<std::int8_t>(bytes_of(beats));
}

/// At each lag from 0 up to `longest_lag`.
std::vector<float> autocorrelations(Sequence beats) {
  const std::vector<std::int16_t> bins(bins_of(beats).begin(), bins_of(beats).end());  // for speed
  const auto product = [&](std::size_t lag) {
    const auto later = std::span(bins).subspan(lag * pitch_classes);
    return static_cast<float>(std::inner_product(later.begin(), later.end(), bins.begin(), 0));
  };
  const float energy = product(0);
  std::vector<float> found(std::min(longest_lag + 1, beats.size()));
  for (std::size_t lag = 0; lag < found.size(); ++lag) found[lag] = product(lag) / energy;
  return found;
}

/// The mean correlation at the multiples of the best period, as a share of the highest at any lag.
/// Noise lowers both alike, so this is about 1 for a noisy loop too. It is about 0.4 for a song.
float steadiness(std::span<const float> correlations, std::size_t beats) {
  const std::size_t last = std::min(longest_lag, 3 * beats / 4);
  const auto unbiased = [&](std::size_t lag) {
    return correlations[lag] * static_cast<float>(beats) / static_cast<float>(beats - lag);
  };
  float highest = 0.2F;  // under this, the share would be one of noise in noise
  for (std::size_t lag = 1; lag <= last; ++lag) highest = std::max(highest, unbiased(lag));
  float best = 0;
  for (std::size_t period = shortest_loop; 2 * period <= last; ++period) {
    float sum = 0, count = 0;
    for (std::size_t lag = period; lag <= last; lag += period, ++count) sum += unbiased(lag);
    best = std::max(best, sum / count);
  }
  return best / highest;
}

/// The skewness of the products of beats that are two bars or more apart. It is about 0.35 for a
/// recording, and 1 for plain block chords, which are either the very same or quite different.
float skewness(Sequence beats) {
  const auto count = static_cast<Eigen::Index>(beats.size());
  const Eigen::Array<float, Eigen::Dynamic, pitch_classes> bins =
      Eigen::Array<std::int8_t, pitch_classes, Eigen::Dynamic>::Map(bins_of(beats).data(),
                                                                    pitch_classes, count)
          .transpose()
          .cast<float>();
  double products = 0, squares = 0, cubes = 0;
  Eigen::ArrayXf some;
  // Some 64 lags are enough. With an odd step, they fall on every beat of a bar.
  for (Eigen::Index lag = 8; lag < count; lag += count / 64 | 1) {
    some = (bins.topRows(count - lag) * bins.bottomRows(count - lag)).rowwise().sum();
    products += static_cast<double>(some.size());
    squares += some.square().sum();
    cubes += some.cube().sum();
  }
  if (squares == 0) return 0;
  // In a short section few chords come twice, so real excerpts measure lower by about this much.
  const double bias = 14.0 / static_cast<double>(count);
  return static_cast<float>(cubes / squares * std::sqrt(products / squares) + bias);
}

}  // namespace

void measure_regularity(Sequence beats, SectionHeader& header) {
  const std::vector<float> correlations = autocorrelations(beats);
  header.redundancy = 1;
  for (const float correlation : std::span(correlations).subspan(1))
    header.redundancy += 2 * correlation * correlation;
  const float looping = std::ranges::max(std::span(correlations).subspan(shortest_loop));
  // Real tracks have too few such cases to fit these on. They are set so that generated loops and
  // generated series of chords meet about as seldom as songs do.
  const float as_loop =
      std::max(3 * (looping - 0.3F), 10 * (steadiness(correlations, beats.size()) - 0.85F));
  const float as_chords = std::min(2.5F * (skewness(beats) - 0.45F), 1.15F);
  header.regularity = std::max({0.0F, as_loop, as_chords});
}

}  // namespace coverseek
