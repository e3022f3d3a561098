#include "align/score.hpp"

#include <algorithm>
#include <cmath>

namespace coverseek {

double score_of(Outcome best, std::size_t sections_a, std::size_t sections_b) {
  if (best == Outcome()) return 0;
  // Among unrelated real tracks, each unit of strength past this is ten times as rare.
  constexpr double common = 1.8;
  const double rarity =
      best.strength() - common - std::log10(static_cast<double>(sections_a * sections_b));
  // log10(1 + 10^rarity), which is about the rarity if that is high, and is never negative.
  return std::max(rarity, 0.0) + std::log10(1 + std::pow(10, -std::abs(rarity)));
}

double least_cover_score(std::size_t candidates) {
  // By chance, one query in 300 then meets a track that passes. Songs that share a chord pattern,
  // as the blues do, pass more often.
  return 2.5 + std::log10(static_cast<double>(std::max<std::size_t>(candidates, 1)));
}

}  // namespace coverseek
