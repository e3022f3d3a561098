#include "search/passing.hpp"

#include "align/score.hpp"

namespace coverseek {
namespace {

/// The first `most` places in `head`, from `first` on, of the tracks that pass.
std::vector<std::size_t> passing_places(const Head& head, std::size_t first, std::size_t most,
                                        TimedChroma query, const Store& store, const Keys& keys,
                                        std::size_t candidates) {
  std::vector<std::size_t> places;
  for (std::size_t place = first; place < head.size() && places.size() < most; ++place) {
    const std::size_t tries = tries_for(head[place], candidates);
    // More sections only lower a score, so just the few that could pass with one are traced.
    if (score_of(head[place].best, 1, 1) < least_possible_score(tries)) continue;
    const ChromaBatch track(store, {&keys[head[place].row], 1});
    if (explain(query, {track.chroma[0], track.times[0]}, head[place].best, tries)
            .alignment.is_cover())
      places.push_back(place);
  }
  return places;
}

}  // namespace

void measure_lead(Head& head) {
  if (head.size() >= lead_place) head[0].lead = head[0].merit - head[lead_place - 1].merit;
}

std::size_t places_to_rank(Wanted wanted, const System& system, std::size_t depth) {
  if (depth == 0 || wanted.k >= no_track) return wanted.k;  // no catalog has that many
  // Where the head goes by score alone, one more place shows whether more pass.
  if (!system.has_network())
    return std::max(wanted.k, std::min(std::max(wanted.k + 1, lead_place), depth));
  // Under a network the distance counts too, so a few tracks that fail may rank ahead of one that
  // passes, and ties may make the head longer than its depth. A GPU is slow to hand over a whole
  // head, so that is asked for only where the matches themselves depend on it.
  constexpr std::size_t margin = 256;
  return std::max(wanted.k, wanted.covers_only ? depth : 0) + margin;
}

bool cut_to_wanted(Top& top, Wanted wanted, TimedChroma query, const Store& store, const Keys& keys,
                   std::size_t candidates) {
  measure_lead(top.head);
  const auto passing = [&](std::size_t first, std::size_t most) {
    return passing_places(top.head, first, most, query, store, keys, candidates);
  };
  if (wanted.covers_only)
    top = {picked(top.head, passing(0, std::min(wanted.k, top.head.size()) + 1)), {}, top.aligned};
  const bool has_more =
      wanted.covers_only ? top.head.size() > wanted.k : !passing(wanted.k, 1).empty();
  top.head.resize(std::min(top.head.size(), wanted.k));
  top.rest.resize(std::min(top.rest.size(), wanted.k - top.head.size()));
  return has_more;
}

}  // namespace coverseek
