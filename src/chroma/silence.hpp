#pragma once

// Telling music from silence and noise. Stored vectors and harmonies depend on this: if it changes,
// so must their versions, in model/plan_hash.cpp and index/sections.cpp.

#include <cmath>

#include "base/portable.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

struct Contrast {
  float bins[pitch_classes];
  bool sounds;  ///< if not, the beat is silence or noise, and its bins are zero
};

/// The root of a beat's 12 bins, centred and of unit length.
COVERSEEK_PORTABLE Contrast contrast(const std::uint16_t* beat) {
  // That of 99 beats of music in 100 is greater than this, and that of noise is less.
  constexpr float least_length = 0.27F;
  const auto sum = [](const float* x) {  // in four parts, which SIMD code adds at once
    float parts[4];
    for (std::size_t i = 0; i < 4; ++i) parts[i] = x[i] + x[i + 4] + x[i + 8];
    return (parts[0] + parts[2]) + (parts[1] + parts[3]);
  };
  Contrast result{};
  float squares[pitch_classes];
  for (std::size_t p = 0; p < pitch_classes; ++p)
    result.bins[p] = sqrtf(static_cast<float>(beat[p]) * (1 / beat_peak));
  const float mean = sum(result.bins) * (1.0F / pitch_classes);
  for (std::size_t p = 0; p < pitch_classes; ++p) {
    result.bins[p] -= mean;
    squares[p] = result.bins[p] * result.bins[p];
  }
  const float length = sqrtf(sum(squares));
  result.sounds = length > least_length;
  const float scale = result.sounds ? 1 / length : 0;
  for (float& bin : result.bins) bin *= scale;
  return result;
}

/// Without the beats of silence or noise at either end.
inline Chroma without_silence(Chroma chroma) {
  while (!chroma.empty() && !contrast(chroma.front().data()).sounds) chroma = chroma.subspan(1);
  while (!chroma.empty() && !contrast(chroma.back().data()).sounds)
    chroma = chroma.first(chroma.size() - 1);
  return chroma;
}

}  // namespace coverseek
