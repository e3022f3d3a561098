#pragma once

// Cuts a ranking down to what an answer wants. A track *passes* if it is likely a cover or a copy.

#include "coverseek/search.hpp"
#include "search/ranker.hpp"

namespace coverseek {

/// The first of a head has a *lead*, which is its merit less that of this place.
inline constexpr std::size_t lead_place = 6;
void measure_lead(Head& head);

/// How many tracks this match is judged among. One with a clear lead is seldom there by chance,
/// so it is judged as if among a tenth of the candidates.
inline std::size_t tries_for(const Aligned& match, std::size_t candidates) {
  constexpr double clear_lead = 2.5;
  return match.lead >= clear_lead ? divide_up(candidates, 10) : candidates;
}

/// How much of a ranking `cut_to_wanted` has to see. `depth` is the ranker's.
std::size_t places_to_rank(Wanted wanted, const System& system, std::size_t depth);

/// Leaves the wanted matches in `top`, and returns whether that cut off one that passes. `keys` has
/// the track of each row, and `candidates` is how many of them the query was ranked against.
bool cut_to_wanted(Top& top, Wanted wanted, TimedChroma query, const Store& store, const Keys& keys,
                   std::size_t candidates);

}  // namespace coverseek
