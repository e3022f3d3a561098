#include <algorithm>
#include <cmath>

#include "chroma/tempo_views.hpp"
#include "coverseek/limits.hpp"
#include "train/training_set.hpp"

namespace coverseek {

std::vector<Beat> altered_copy(Chroma chroma, Random& random) {
  const double share = random.chance(0.1) ? random.between(0.1, 0.2) : random.between(0.4, 1);
  const auto beats =
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(chroma.size())));
  const Chroma part = chroma.subspan(random.below(chroma.size() - beats + 1), beats);
  std::vector<Beat> copy(part.begin(), part.end());
  if (random.chance(0.5)) copy = random.chance(0.5) ? at_half_tempo(part) : at_double_tempo(part);
  copy.resize(std::min(copy.size(), limits::beats));

  const auto contrast = static_cast<float>(random.between(0.6, 1.6));
  const double noise = random.between(0, 0.3);
  const double hum = random.between(0, 0.2);
  std::array<double, pitch_classes> gains;
  std::array<double, pitch_classes> floors;
  for (double& gain : gains) gain = std::exp(0.3 * random.normal());
  for (double& floor : floors) floor = hum * random.uniform();
  for (Beat& beat : copy) {
    std::array<float, pitch_classes> bins;
    for (std::size_t p = 0; p < pitch_classes; ++p) {
      const float level = std::pow(static_cast<float>(beat[p]) / beat_peak, contrast);
      bins[p] = static_cast<float>(gains[p] * level + floors[p] + noise * random.uniform());
    }
    beat = to_beat(bins);
  }
  return copy;
}

}  // namespace coverseek
