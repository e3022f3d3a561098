#include "align/score.hpp"

#include <algorithm>
#include <cmath>

namespace coverseek {

double score_of(Outcome best, std::size_t sections_a, std::size_t sections_b) {
  if (best == Outcome()) return 0;
  // Most pairs of unrelated real tracks reach about this strength. Each unit more is ten times as
  // rare.
  constexpr double common = 1.337;
  const double rarity =
      best.strength() - common - std::log10(static_cast<double>(sections_a * sections_b));
  // log10(1 + 10^rarity), which is about the rarity if that is high, and is never negative.
  return std::max(rarity, 0.0) + std::log10(1 + std::pow(10, -std::abs(rarity)));
}

// Songs that share a pattern of chords, as the blues do, pass more often than these say.

double least_cover_score(std::size_t candidates) {
  // By chance, about one query in 60 then meets a track that passes; or fewer, in a tiny catalog.
  return std::max(1.8 + std::log10(static_cast<double>(candidates + 1)), 2.5);
}

double least_possible_score(std::size_t candidates) {
  // By chance, about one query in five then meets such a track. For a single pair, it is one in 30.
  return std::max(0.7 + std::log10(static_cast<double>(candidates + 1)), 1.5);
}

}  // namespace coverseek
