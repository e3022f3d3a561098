#pragma once

// A track as it is aligned: cut into sections, each with its harmony at two tempos.

#include <array>
#include <cstddef>
#include <vector>

#include "backend/alignment.hpp"

namespace coverseek {

/// A section with fewer sounding beats than this cannot be aligned.
inline constexpr std::size_t fewest_beats = 2 * run_beats;

/// A track without its silent ends, as one section. If that is longer than `longest_sequence`, it
/// is cut into overlapping sections.
std::vector<Chroma> sections(Chroma chroma);

/// A section at one tempo.
struct TempoView {
  static constexpr std::size_t covariances_per_pitch = run_beats * pitch_classes;

  std::vector<Harmony> beats;
  std::size_t sounding = 0;  ///< the beats that are neither silence nor noise
  /// The covariance of each pitch class with each other, at every lag shorter than a run. The dot
  /// product of two views' covariances, with one transposed by some key, is the variance of the
  /// runs in their alignment in that key.
  std::array<float, pitch_classes * covariances_per_pitch> lag_covariance{};
};

struct Section {
  explicit Section(Chroma chroma);

  /// View 0 is at the section's own tempo, and view 1 at half of it, with pairs of beats summed.
  std::array<TempoView, 2> views;
  /// The mean chroma, centred and of unit length.
  std::array<float, pitch_classes> tonality{};
  /// Its highest autocorrelation at a lag of one to eight bars, which is near 1 for a loop.
  float repetition = 0;
  /// Whether it lacks changes of harmony to align, because it is too short, noise, or a drone.
  bool featureless = true;
};

}  // namespace coverseek
