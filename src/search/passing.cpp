#include "search/passing.hpp"

#include "align/harmony.hpp"
#include "align/score.hpp"

namespace coverseek {
namespace {

/// The places in `head` of the tracks that pass, ascending.
std::vector<std::size_t> passing_places(const Head& head, Chroma query, const Store& store,
                                        const Keys& keys, std::size_t candidates) {
  if (head.empty()) return {};
  const std::size_t query_sections = sections(query).size();
  const double least = least_cover_score(candidates);
  const auto passes = [&](std::size_t place, std::size_t track_sections) {
    return score_of(head[place].best, query_sections, track_sections) >= least;
  };
  // More sections only lower a score, so just the few that would pass with one have to be read.
  std::vector<std::size_t> hopeful;
  Keys hopeful_keys;
  for (std::size_t place = 0; place < head.size(); ++place) {
    if (passes(place, 1)) hopeful_keys.push_back(keys[head[hopeful.emplace_back(place)].row]);
  }
  if (hopeful.empty()) return {};
  const ChromaBatch tracks(store, hopeful_keys);
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < hopeful.size(); ++i) {
    if (passes(hopeful[i], sections(tracks.chroma[i]).size())) places.push_back(hopeful[i]);
  }
  return places;
}

}  // namespace

std::size_t places_to_rank(Wanted wanted, const System& system, std::size_t depth) {
  if (depth == 0 || wanted.k >= no_track) return wanted.k;  // no catalog has that many
  // Where the head goes by score alone, one more place shows whether more pass.
  if (!system.has_network()) return wanted.k + (wanted.k < depth ? 1 : 0);
  // Under a network the distance counts too, so a few tracks that fail may rank ahead of one that
  // passes, and ties may make the head longer than its depth. A GPU is slow to hand over a whole
  // head, so that is asked for only where the matches themselves depend on it.
  constexpr std::size_t margin = 256;
  return std::max(wanted.k, wanted.covers_only ? depth : 0) + margin;
}

bool cut_to_wanted(Top& top, Wanted wanted, Chroma query, const Store& store, const Keys& keys,
                   std::size_t candidates) {
  std::vector<std::size_t> passing;
  if (wanted.covers_only || top.head.size() > wanted.k)
    passing = passing_places(top.head, query, store, keys, candidates);
  const bool has_more = wanted.covers_only ? passing.size() > wanted.k
                                           : !passing.empty() && passing.back() >= wanted.k;
  if (wanted.covers_only) top = {picked(top.head, passing), {}, top.aligned};
  top.head.resize(std::min(top.head.size(), wanted.k));
  top.rest.resize(std::min(top.rest.size(), wanted.k - top.head.size()));
  return has_more;
}

}  // namespace coverseek
