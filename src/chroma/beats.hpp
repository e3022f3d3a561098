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

/// The mean of a step function over each beat, by duration. Row i of `steps` holds from
/// `starts[i]` to the next start, and the first and last rows extend outwards. A beat with no
/// duration, such as the last, takes the step that it falls in.
Matrix<double> average_over_beats(MatrixView<const double> steps, std::span<const double> starts,
                                  std::span<const double> beats);

/// The chroma and times of a track whose frames × 12 are evenly spaced, frame i centred on
/// i / `rate` seconds. There are two beats or more, and the last is as long as the one before it.
Track track_from_frames(MatrixView<const double> frames, double rate, std::vector<double> beats);

}  // namespace coverseek
