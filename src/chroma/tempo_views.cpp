#include "chroma/tempo_views.hpp"

#include <algorithm>

namespace coverseek {

Beat to_beat(const std::array<float, pitch_classes>& bins) {
  const float peak = std::ranges::max(bins);
  Beat beat{};
  for (std::size_t p = 0; peak > 0 && p < pitch_classes; ++p) {
    beat[p] = static_cast<std::uint16_t>(bins[p] / peak * beat_peak);
  }
  return beat;
}

std::vector<Beat> at_half_tempo(Chroma chroma) {
  std::vector<Beat> beats;
  for (std::size_t n = 0; n + 1 < chroma.size(); n += 2) {
    std::array<float, pitch_classes> sum;
    for (std::size_t p = 0; p < pitch_classes; ++p)
      sum[p] = static_cast<float>(chroma[n][p] + chroma[n + 1][p]);
    beats.push_back(to_beat(sum));
  }
  return beats;
}

std::vector<Beat> at_double_tempo(Chroma chroma) {
  std::vector<Beat> beats;
  for (const Beat& beat : chroma) beats.insert(beats.end(), 2, beat);
  return beats;
}

std::vector<Beat> looped(Chroma chroma, std::size_t beats) {
  std::vector<Beat> loop(beats);
  for (std::size_t n = 0; n < beats && !chroma.empty(); ++n) loop[n] = chroma[n % chroma.size()];
  return loop;
}

}  // namespace coverseek
