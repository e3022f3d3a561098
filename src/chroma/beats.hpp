#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "coverseek/track.hpp"

namespace coverseek {

/// Throws unless the times, in seconds, are finite and never run backwards. `name` says whose.
void check_times(std::span<const double> times, std::string_view name);

/// Throws past `limits::beats`.
void check_beat_count(std::size_t beats);

inline constexpr const char* array_front_end = "npy";

/// The track of a bare array, which has no times. `array(row, column)` gives a value of its
/// beats × 12, or of its 12 × beats if it is `transposed`.
Track track_of_array(const auto& array, std::size_t beats, bool transposed) {
  check_beat_count(beats);
  Matrix<double> chroma(beats, pitch_classes);
  for (std::size_t n = 0; n < beats; ++n) {
    for (std::size_t p = 0; p < pitch_classes; ++p)
      chroma[n][p] = transposed ? array(p, n) : array(n, p);
  }
  return {.front_end = array_front_end,
          .chroma = to_beats(chroma),
          .times = std::vector<float>(beats, NAN)};
}

/// The mean of a step function over each beat, by duration. Row i of `steps` holds from
/// `starts[i]` to the next start, and the first and last rows extend outwards. A beat with no
/// duration, such as the last, takes the step that it falls in.
Matrix<double> average_over_beats(MatrixView<const double> steps, std::span<const double> starts,
                                  std::span<const double> beats);

/// The chroma and times of a track whose frames × 12 are evenly spaced, frame i centred on
/// i / `rate` seconds. There are two beats or more, and the last is as long as the one before it.
Track track_from_frames(MatrixView<const double> frames, double rate, std::vector<double> beats);

}  // namespace coverseek
