#include "input/audio/chromagram.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "input/audio/smoothing.hpp"

namespace coverseek::audio {
namespace {

constexpr double hertz_per_bin = double{sample_rate} / chroma_frame;
constexpr double hertz_of_c = 261.6255653;
constexpr std::size_t first_bin = 14;  // 55 Hz
constexpr std::size_t end_bin = 870;   // 3.4 kHz

/// Peaks are weighted by a bell over the octaves.
constexpr double centre_hertz = 300;
constexpr double centre_octaves = 1.1;

/// A peak counts toward a pitch class less and less, up to this many semitones from it.
constexpr float pitch_reach = 0.75F;

/// The tuning at a frame is that of the half minute either side, as it may differ between songs.
constexpr auto tuning_reach = static_cast<std::size_t>(30 * chroma_rate);
/// Below this share of the mean level (−60 dB), a frame is hiss or dither.
constexpr double silence = 1e-3;

constexpr float turn = 2 * std::numbers::pi_v<float>;

}  // namespace

Chromagram::Chromagram() : weights_(end_bin) {
  for (std::size_t bin = first_bin; bin < end_bin; ++bin) {
    const double octaves =
        std::log2(static_cast<double>(bin) * hertz_per_bin / centre_hertz) / centre_octaves;
    weights_[bin] = static_cast<float>(std::exp(-octaves * octaves / 2));
  }
}

void Chromagram::add(std::span<const float> powers) {
  Profile& profile = profiles_.emplace_back();
  for (std::size_t bin = first_bin; bin < end_bin; ++bin) {
    if (powers[bin] <= powers[bin - 1] || powers[bin] < powers[bin + 1]) continue;
    // Under a Hann window, the magnitudes beside a sinusoid's peak tell exactly where it lies.
    const float below = std::sqrt(powers[bin - 1]);
    const float peak = std::sqrt(powers[bin]);
    const float above = std::sqrt(powers[bin + 1]);
    const float place = static_cast<float>(bin) + 2 * (above - below) / (below + 2 * peak + above);

    const float octaves = std::log2(place * static_cast<float>(8 * hertz_per_bin / hertz_of_c));
    const float step = octaves * static_cast<float>(profile.size());
    const auto lower = static_cast<std::size_t>(step);
    const float upper_part = step - static_cast<float>(lower);
    const float amount = weights_[bin] * peak;
    profile[lower % profile.size()] += (1 - upper_part) * amount;
    profile[(lower + 1) % profile.size()] += upper_part * amount;
  }
}

std::vector<float> Chromagram::tuning() const {
  // A circular mean: each frame's peaks add up to a complex number, in which one full turn is a
  // semitone. Its angle is how far the frame is out of tune.
  std::array<std::complex<float>, steps> directions;
  for (std::size_t i = 0; i < steps; ++i)
    directions[i] = std::polar(1.0F, turn * static_cast<float>(i) / steps);
  std::vector<std::complex<float>> arrows;
  std::complex<double> whole;
  for (const Profile& profile : profiles_) {
    std::complex<float>& arrow = arrows.emplace_back();
    for (std::size_t i = 0; i < profile.size(); ++i) arrow += profile[i] * directions[i % steps];
    whole += arrow;
  }
  // Local tunings are measured from the whole one, so that a recording that is a quarter tone out
  // does not flip between two keys.
  const auto overall = static_cast<float>(std::arg(whole));
  std::vector<float> semitones;
  for (const auto arrow : moving_mean<std::complex<double>>(arrows, tuning_reach)) {
    semitones.push_back((overall + std::remainder(std::arg(arrow) - overall, turn)) / turn);
  }
  return semitones;
}

Matrix<double> Chromagram::chroma() const {
  const auto level = [](const Profile& profile) {
    return std::reduce(profile.begin(), profile.end(), 0.0);
  };
  const double least =
      silence * std::transform_reduce(profiles_.begin(), profiles_.end(), 0.0, std::plus(), level) /
      static_cast<double>(profiles_.size());
  const std::vector<float> semitones = tuning();
  Matrix<double> frames(profiles_.size(), pitch_classes);
  for (std::size_t frame = 0; frame < frames.rows(); ++frame) {
    const Profile& profile = profiles_[frame];
    if (level(profile) <= least) continue;
    for (int step = -2 * int{steps}; step <= 2 * int{steps}; ++step) {
      const float off = std::abs(static_cast<float>(step) / steps - semitones[frame]);
      const float weight = 1 - off / pitch_reach;
      for (std::size_t pitch = 0; weight > 0 && pitch < pitch_classes; ++pitch) {
        frames[frame][pitch] +=
            weight * profile[(steps * (pitch + pitch_classes) + step) % profile.size()];
      }
    }
  }
  return frames;
}

}  // namespace coverseek::audio
