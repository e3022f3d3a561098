#include "input/audio/onsets.hpp"

#include <algorithm>
#include <cmath>

#include "input/audio/smoothing.hpp"

namespace coverseek::audio {
namespace {

/// A band counts as no quieter than this share of the loudest so far (−60 dB).
constexpr float level_floor = 1e-6;
/// That loudest level fades by 1 dB a second.
constexpr float loudest_decay = 0.99816F;

constexpr auto frames_in(double seconds) { return static_cast<std::size_t>(seconds * onset_rate); }

double mel(double hertz) { return std::log1p(hertz / 700); }

}  // namespace

OnsetEnvelope::OnsetEnvelope() {
  for (std::size_t bin = 0; bin < onset_frame / 2; ++bin) {
    const double hertz = static_cast<double>(bin) * sample_rate / onset_frame;
    const double place = (bands + 1) * mel(hertz) / mel(sample_rate / 2.0);
    shares_.push_back(
        {static_cast<std::size_t>(place), static_cast<float>(place - std::floor(place))});
  }
}

void OnsetEnvelope::add(std::span<const float> powers) {
  std::array<float, bands + 2> sums{};  // with one to spare at each end
  for (std::size_t bin = 0; bin < shares_.size(); ++bin) {
    const auto [lower, upper_part] = shares_[bin];
    sums[lower] += (1 - upper_part) * powers[bin];
    sums[lower + 1] += upper_part * powers[bin];
  }
  const auto levels = std::span(sums).subspan<1, bands>();
  loudest_ = std::max(loudest_ * loudest_decay, std::ranges::max(levels));
  const float floor = std::max(level_floor * loudest_, 1e-30F);

  // The sum of the logarithms of the ratios above 1. A ratio is at most 1e6, so the product fits.
  double growth = 1;
  for (std::size_t band = 0; band < bands; ++band) {
    growth *= std::max((levels[band] + floor) / (previous_[band] + floor), 1.0F);
  }
  std::ranges::copy(levels, previous_.begin());
  rises_.push_back(static_cast<float>(std::log(growth)));
}

std::vector<float> OnsetEnvelope::strengths() const {
  std::vector<float> values = moving_mean<double>(moving_mean<double>(rises_, 1), 1);
  std::ranges::transform(values, moving_mean<double>(values, frames_in(1)), values.begin(),
                         std::minus());

  std::vector<float> squares(values.size());
  std::ranges::transform(values, values, squares.begin(), std::multiplies());
  // Music has a variance of 10 or more. Adding 1 keeps the tiny changes of a steady sound small.
  std::ranges::transform(
      values, moving_mean<double>(squares, frames_in(10)), values.begin(),
      [](float value, float variance) { return value / std::sqrt(variance + 1); });
  return values;
}

}  // namespace coverseek::audio
