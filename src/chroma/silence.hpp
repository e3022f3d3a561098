#pragma once

// Telling music from silence and noise. The default model's vectors depend on this: if it changes,
// so must the arithmetic's version in model/plan_hash.cpp.

#include "coverseek/track.hpp"

namespace coverseek {

/// The root of a beat's chroma, centred and of unit length; zero for silence and noise.
std::array<float, pitch_classes> contrast(const Beat& beat);

/// Without the beats of silence or noise at either end.
Chroma without_silence(Chroma chroma);

}  // namespace coverseek
