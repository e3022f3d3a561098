#include "search/backgrounds.hpp"

#include <algorithm>
#include <cmath>

namespace coverseek {

void Backgrounds::add(const Encounter& pair) {
  const auto merit = static_cast<float>(pair.merit());
  for (const auto& [own, other] : {std::pair(pair.a, pair.b), std::pair(pair.b, pair.a)}) {
    auto& best = best_[own];
    auto* const place = std::ranges::upper_bound(best, merit, std::greater(), &Match::merit);
    if (place == best.end()) continue;
    std::shift_right(place, best.end(), 1);
    *place = {merit, other};
  }
}

void Backgrounds::measure(std::span<const std::uint32_t> works) {
  constexpr std::size_t rank = 6;
  for (std::size_t track = 0; track < best_.size(); ++track) {
    levels_[track] = NAN;  // if nearly all its best matches are of its own work
    for (std::size_t others = 0; const Match& match : best_[track]) {
      const bool is_other = match.track == UINT32_MAX || works[match.track] != works[track];
      if (is_other && ++others == rank) levels_[track] = match.merit;
    }
  }
  std::vector<float> known = levels_;
  std::erase_if(known, [](float level) { return std::isnan(level); });
  if (known.empty()) return;
  const auto median = known.begin() + static_cast<std::ptrdiff_t>(known.size() / 2);
  std::ranges::nth_element(known, median);
  // Where most songs have many versions, those raise the median until they are joined into works.
  // So it is held to what chance alone gives among this many tracks.
  const double most_by_chance = 1.5 * std::log10(static_cast<double>(best_.size())) - 7;
  typical_ = std::max<double>(std::min<double>(*median, most_by_chance), least_level);
}

double Backgrounds::evidence(const Encounter& pair) const {
  const auto excess = [&](std::uint32_t track) {
    return std::isnan(levels_[track]) ? 0 : std::clamp(levels_[track] - typical_, -1.5, 3.0);
  };
  return pair.merit() - typical_ - excess(pair.a) - excess(pair.b);
}

}  // namespace coverseek
