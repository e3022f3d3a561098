#pragma once

#include <span>
#include <vector>

namespace coverseek::audio {

/// The frames of the beats, ascending: the sequence that best falls on strong onsets while its gaps
/// keep to the `periods`, by dynamic programming (Ellis, "Beat Tracking by Dynamic Programming",
/// 2007). It runs from end to end, through passages without onsets too.
std::vector<std::size_t> track_beats(std::span<const float> strengths,
                                     std::span<const float> periods);

}  // namespace coverseek::audio
