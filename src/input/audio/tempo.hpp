#pragma once

#include <span>
#include <vector>

namespace coverseek::audio {

/// The time between beats, in frames, at each frame of an onset envelope.
///
/// It is the lag with the most autocorrelation, weighted toward 120 beats a minute (Ellis, 2007). A
/// song keeps one tempo throughout, so that its beats stay at one metrical level; but the tempo
/// changes where half a minute of evidence says so, as between the songs of a live set.
std::vector<float> beat_periods(std::span<const float> strengths);

}  // namespace coverseek::audio
