#pragma once

// The same music as a beat tracker might also have heard it.

#include <cstddef>
#include <vector>

#include "coverseek/track.hpp"

namespace coverseek {

/// Every two beats as one.
std::vector<Beat> at_half_tempo(Chroma chroma);
/// Every beat as two.
std::vector<Beat> at_double_tempo(Chroma chroma);
/// Played again and again for this many beats. Nothing becomes silence.
std::vector<Beat> looped(Chroma chroma, std::size_t beats);

/// `bins`, which are not negative, scaled to the peak of a beat.
Beat to_beat(const std::array<float, pitch_classes>& bins);

}  // namespace coverseek
