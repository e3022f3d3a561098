#include "search/windows.hpp"

#include <map>

#include "align/harmony.hpp"
#include "align/score.hpp"
#include "search/passing.hpp"

namespace coverseek {
namespace {

struct Window {
  Chroma beats;
  /// Each window is another try at a match by chance, so a match is judged as if among this many
  /// times the candidates. It is how many windows of this length six minutes of music have, or 1
  /// for a whole stretch between pauses.
  std::size_t tries;
};

/// Short windows find an excerpt in a mix. Long ones, and whole songs between pauses, find covers,
/// which take more beats to prove. None has fewer than `least_beats`, which the model needs.
std::vector<Window> windows_of(TimedChroma recording, std::size_t least_beats) {
  constexpr std::size_t short_beats = 96, long_beats = 320;
  constexpr std::size_t six_minutes = 720;  // in beats
  std::vector<Window> windows;
  for (const Span span : between_pauses(recording)) {
    const Chroma music = recording.chroma.subspan(span.first, span.size());
    if (music.size() >= std::max(fewest_beats, least_beats) && music.size() <= longest_sequence)
      windows.push_back({music, 1});
    for (const std::size_t usual : {long_beats, short_beats}) {
      const std::size_t beats = std::max(usual, least_beats);
      if (music.size() <= beats) continue;
      for (const Chroma part : overlapping_parts(music, beats))
        windows.push_back({part, 2 * six_minutes / beats});
    }
  }
  return windows;
}

/// Whether a match for a whole song is worth naming, though its score proves nothing: it is as good
/// as the best by chance, and well ahead of the others. That is so for about one unknown song
/// in 50.
bool is_worth_naming(const Aligned& match, std::size_t candidates) {
  constexpr double least_lead = 2;
  return match.lead >= least_lead &&
         score_of(match.best, 1, 1) >= std::max(std::log10(static_cast<double>(candidates)), 2.5);
}

/// A hit of this track that spans all of `window`, if the track is long and there is one. Tracing
/// such a match again from each of its windows would take time in the square of its length.
const Hit* long_hit_around(std::span<const Hit> hits, std::uint32_t track, Span window) {
  const auto found = std::ranges::find_if(hits, [&](const Hit& hit) {
    return hit.track == track && hit.track_beats > longest_sequence && hit.alignment.is_cover() &&
           hit.alignment.a.first_beat <= window.first && hit.alignment.a.end_beat >= window.end;
  });
  return found == hits.end() ? nullptr : &*found;
}

/// The places where candidates are likely played.
std::vector<Hit> hits_in(TimedChroma recording, Key self, Ranker& ranker, const Store& store,
                         const Runtime& runtime) {
  const System& system = ranker.system();
  const std::vector<Window> windows = windows_of(recording, system.model().recipe().least_beats());
  const std::size_t depth =
      std::min(ranker.depth(), std::max<std::size_t>(system.settings().rerank / 5, 1000));
  std::vector<Hit> hits;
  for_each_batch(
      windows, std::min<std::size_t>(ranker.begin(windows.size(), true), 32), runtime, "scanning",
      [&](auto some) {
        std::vector<Query> queries;
        for (const Window& window : some) queries.push_back({self, {window.beats, {}}});
        struct Hopeful {
          Aligned match;
          std::size_t window;
          std::size_t tries;
          bool leads;
        };
        std::vector<Hopeful> hopeful;
        Keys keys;
        for (std::size_t w = 0; Top & top : ranker.top(queries, lead_place, depth)) {
          const std::size_t candidates = ranker.candidates.size();
          if (some[w].tries == 1) measure_lead(top.head);
          for (const Aligned& match : top.head) {
            const std::size_t tries = some[w].tries * tries_for(match, candidates);
            const bool leads = is_worth_naming(match, candidates);
            if (!leads && score_of(match.best, 1, 1) < least_cover_score(tries)) continue;
            hopeful.push_back({match, w, tries, leads});
            keys.push_back(ranker.candidates.keys[match.row]);
          }
          ++w;
        }
        const ChromaBatch tracks(store, keys);
        std::vector<std::optional<Hit>> found(hopeful.size());
        runtime.context().workers().for_each(found.size(), [&](std::size_t i, std::size_t) {
          const auto& [match, window, tries, leads] = hopeful[i];
          const Chroma beats = some[window].beats;
          const std::size_t first = beats.data() - recording.chroma.data();
          if (const Hit* known = long_hit_around(hits, match.row, {first, first + beats.size()})) {
            Hit& again = found[i].emplace(*known);
            again.alignment.score = score_of(match.best, 1, sections(tracks.chroma[i]).size());
            again.distance = match.distance;
            return;
          }
          Alignment alignment =
              explain(recording, {tracks.chroma[i], tracks.times[i]}, match.best, tries, beats)
                  .alignment;
          if (!alignment.is_cover()) {
            if (!leads || 2 * (alignment.a.end_beat - alignment.a.first_beat) < beats.size())
              return;
            alignment.verdict = Verdict::possible;
          }
          found[i] = {match.row, alignment, tracks.chroma[i].size(), match.distance};
        });
        for (const std::optional<Hit>& hit : found) {
          if (hit) hits.push_back(*hit);
        }
      });
  return hits;
}

}  // namespace

std::vector<Segment> segments_of(TimedChroma recording, Key self, Ranker& ranker,
                                 const Store& store, const Runtime& runtime) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> judged;
  const auto same_work = [&](std::uint32_t a, std::uint32_t b) {
    const auto [known, is_new] = judged.try_emplace({a, b});
    if (is_new) {
      const ChromaBatch two(store, picked(ranker.candidates.keys, std::array{a, b}));
      known->second = verdict_on(two.chroma[0], two.chroma[1], runtime) != Verdict::none;
    }
    return known->second;
  };
  std::vector<Segment> segments;
  for (const auto& [span, hit] :
       performances(recording, hits_in(recording, self, ranker, store, runtime), same_work)) {
    segments.push_back({recording.stretch(span.first, span.end)});
    if (!hit) continue;
    ranker.candidates.labels.load({&hit->track, 1});
    segments.back().match = ranker.candidates.match({hit->distance, hit->track}, hit->alignment);
  }
  return segments;
}

void add_played(const std::vector<Segment>& segments, Wanted wanted, Answer& answer) {
  const auto passes = [](const Match& match) {
    return match.alignment && match.alignment->is_cover();
  };
  std::vector<Match>& matches = answer.matches;
  std::ranges::stable_partition(matches, passes);
  for (const auto& [stretch, played] : segments) {
    if (!played || (wanted.covers_only && !passes(*played))) continue;
    const auto known = std::ranges::find(matches, played->id, &Match::id);
    if (known != matches.end() && passes(*known)) continue;
    if (known != matches.end()) matches.erase(known);
    matches.insert(std::ranges::find_if_not(matches, passes), *played);
  }
  if (matches.size() <= wanted.k) return;
  answer.more_covers = answer.more_covers || passes(matches[wanted.k]);
  matches.resize(wanted.k);
}

}  // namespace coverseek
