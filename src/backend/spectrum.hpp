#pragma once

// The 2D Fourier transform of a window, as every back end lays it out.
//
// Chroma is real, so coefficient (p, t) has the magnitude of (12 − p, window − t). The distinct
// ones are kept, ordered by pitch frequency p = 0..6 and then by time frequency t: all t for
// p = 1..5, and t ≤ window / 2 for p = 0 and 6. That is 451 of 900 for a window of 75 beats.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/portable.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

inline constexpr std::size_t pitch_frequencies = pitch_classes / 2 + 1;

/// How many time frequencies are kept at pitch frequency `p`.
COVERSEEK_PORTABLE constexpr std::size_t time_frequencies(std::size_t window, std::size_t p) {
  return p == 0 || p == pitch_frequencies - 1 ? window / 2 + 1 : window;
}

/// Where pitch frequency `p` starts among the distinct coefficients.
COVERSEEK_PORTABLE constexpr std::size_t first_coefficient(std::size_t window, std::size_t p) {
  return p == 0 ? 0 : window / 2 + 1 + (p - 1) * window;
}

COVERSEEK_PORTABLE constexpr std::size_t coefficient_count(std::size_t window) {
  return 2 * (window / 2 + 1) + (pitch_frequencies - 2) * window;
}

/// How many of the 12 × window coefficients each distinct one stands for: 1 or 2.
std::vector<float> multiplicities(std::size_t window);

/// (v / 65535)^power for every 16-bit value v.
std::vector<float> power_table(double power);

/// The Fourier transform of one beat along pitch.
struct PitchSpectrum {
  float real[pitch_frequencies];
  float imaginary[pitch_frequencies];
};

/// Raises a beat's 12 bins to the power in `powers`, keeping their L2 norm, and transforms them.
COVERSEEK_PORTABLE PitchSpectrum pitch_spectrum(const std::uint16_t* beat, const float* powers) {
  float x[pitch_classes];
  float before = 0;
  float after = 0;
  for (std::size_t i = 0; i < pitch_classes; ++i) {
    x[i] = powers[beat[i]];
    before += static_cast<float>(beat[i]) * static_cast<float>(beat[i]);
    after += x[i] * x[i];
  }
  const float scale = after > 0 ? sqrtf(before / after) / beat_peak : 0;

  // By symmetry, the cosines need only e = x[i] + x[12 − i], and the sines o = x[i] − x[12 − i].
  constexpr float cos30 = 0.8660254037844386F;
  const float e1 = x[1] + x[11], e2 = x[2] + x[10], e3 = x[3] + x[9], e4 = x[4] + x[8];
  const float o1 = x[1] - x[11], o2 = x[2] - x[10], o3 = x[3] - x[9], o4 = x[4] - x[8];
  const float e5 = x[5] + x[7], o5 = x[5] - x[7], sum = x[0] + x[6], difference = x[0] - x[6];
  const float real_15 = difference + 0.5F * (e2 - e4), real_24 = sum - 0.5F * (e2 + e4);
  const float imaginary_15 = 0.5F * (o1 + o5) + o3;
  PitchSpectrum spectrum{
      {sum + (e2 + e4) + (e1 + e3 + e5), real_15 + cos30 * (e1 - e5),
       real_24 + (0.5F * (e1 + e5) - e3), difference - (e2 - e4), real_24 - (0.5F * (e1 + e5) - e3),
       real_15 - cos30 * (e1 - e5), sum + (e2 + e4) - (e1 + e3 + e5)},
      {0, -imaginary_15 - cos30 * (o2 + o4), -cos30 * ((o1 - o5) + (o2 - o4)), o3 - (o1 + o5),
       -cos30 * ((o1 - o5) - (o2 - o4)), cos30 * (o2 + o4) - imaginary_15, 0}};
  for (std::size_t p = 0; p < pitch_frequencies; ++p) {
    spectrum.real[p] *= scale;
    spectrum.imaginary[p] *= scale;
  }
  return spectrum;
}

}  // namespace coverseek
