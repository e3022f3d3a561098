#pragma once

#include "align/path.hpp"

namespace coverseek {

/// Whether the matching stretches are one recording, at any speed, and not two performances.
///
/// A copy keeps time with its original from start to end, so the two are compared along one
/// straight line through the path, wherever their beat trackers put the beats. And it shares not
/// only the chords, but every small change from one beat to the next.
bool is_same_recording(TimedChroma a, TimedChroma b, const Path& path, unsigned key);

}  // namespace coverseek
