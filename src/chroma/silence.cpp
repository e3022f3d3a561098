#include "chroma/silence.hpp"

#include <Eigen/Core>

namespace coverseek {

std::array<float, pitch_classes> contrast(const Beat& beat) {
  using Bins = Eigen::Matrix<float, pitch_classes, 1>;
  // That of 99 beats of music in 100 is greater than this, and that of noise is less.
  constexpr float least_length = 0.27F;
  const Bins roots =
      (Eigen::Matrix<std::uint16_t, pitch_classes, 1>::Map(beat.data()).cast<float>() / beat_peak)
          .cwiseSqrt();
  const Bins centred = roots.array() - roots.mean();
  const float length = centred.norm();
  std::array<float, pitch_classes> result;
  Bins::Map(result.data()) = centred * (length > least_length ? 1 / length : 0);
  return result;
}

Chroma without_silence(Chroma chroma) {
  const auto sounds = [](const Beat& beat) { return contrast(beat) != decltype(contrast(beat)){}; };
  while (!chroma.empty() && !sounds(chroma.front())) chroma = chroma.subspan(1);
  while (!chroma.empty() && !sounds(chroma.back())) chroma = chroma.first(chroma.size() - 1);
  return chroma;
}

}  // namespace coverseek
