#include "search/set_list.hpp"

#include <algorithm>

#include "chroma/silence.hpp"

namespace coverseek {
namespace {

/// A performance is taken to be at most this many times as long as the track that it matches.
constexpr double longest_version = 1.7;

Span span_of(const Stretch& stretch) { return {stretch.first_beat, stretch.end_beat}; }

/// The most beats of the recording that one performance of the hit's track is likely to take.
std::size_t longest_for(const Hit& hit) {
  const double pace = static_cast<double>(span_of(hit.alignment.a).size()) /
                      static_cast<double>(span_of(hit.alignment.b).size());
  return static_cast<std::size_t>(longest_version * pace * static_cast<double>(hit.track_beats));
}

class SetListBuilder {
 public:
  using SameWork = std::function<bool(std::uint32_t, std::uint32_t)>;

  SetListBuilder(TimedChroma recording, const SameWork& same_work)
      : recording_(recording), music_(between_pauses(recording)), same_work_(same_work) {}

  /// Hits come best first. One that is of a performance already found can only widen that.
  void offer(const Hit& hit) {
    const Span span = span_of(hit.alignment.a);
    for (Performance& known : found_) {
      if (!continues(known, hit)) continue;
      known.span = known.span.hull(span).common(room_around(known));
      if (known.hit && known.hit->track == hit.track)
        known.hit->alignment.score = std::max(known.hit->alignment.score, hit.alignment.score);
      return;
    }
    Span free = span;
    for (const Performance& known : found_) {
      const Span both = free.common(known.span);
      if (both.size() == 0) continue;
      const Span before{free.first, both.first}, after{both.end, free.end};
      free = before.size() > after.size() ? before : after;
    }
    if (3 * free.size() >= 2 * span.size()) found_.push_back({free, hit});
  }

  std::vector<Performance> finish() && {
    for (Performance& known : found_) reach_to_pauses(known);
    std::ranges::sort(found_, {}, [](const Performance& own) { return own.span.first; });
    std::vector<Performance> all;
    std::size_t done = 0;
    for (const Performance& known : found_) {
      add_unidentified({std::exchange(done, known.span.end), known.span.first}, all);
      all.push_back(known);
    }
    add_unidentified({done, recording_.chroma.size()}, all);
    return all;
  }

 private:
  /// From the performance before this one to the one after it.
  [[nodiscard]] Span room_around(const Performance& own) const {
    Span room{0, recording_.chroma.size()};
    for (const Performance& other : found_) {
      if (other.span.end <= own.span.first) room.first = std::max(room.first, other.span.end);
      if (other.span.first >= own.span.end) room.end = std::min(room.end, other.span.first);
    }
    return room;
  }

  /// The stretches of music that `span` reaches into, as one.
  [[nodiscard]] Span music_around(Span span) const {
    constexpr std::size_t stray_beats = 4;
    Span around = span;
    for (const Span music : music_) {
      if (music.common(span).size() > stray_beats) around = around.hull(music);
    }
    return around;
  }

  [[nodiscard]] bool continues(const Performance& known, const Hit& hit) const {
    const Hit& best = *known.hit;  // NOLINT(bugprone-unchecked-optional-access): all found have one
    const Span span = span_of(hit.alignment.a);
    const bool touches = span.common(known.span).size() > 0 ||
                         music_around(span).common(music_around(known.span)).size() > 0;
    if (!touches || span.common(room_around(known)).size() == 0) return false;
    if (best.alignment.verdict == Verdict::copy) {
      // A recording that plays again starts again. Its own other verses, or another version, say
      // nothing of where it plays.
      const auto start = [](const Alignment& at) {
        return std::isnan(at.a.start + at.b.start) ? NAN : at.a.start - at.b.start * at.tempo_ratio;
      };
      return hit.track == best.track && hit.alignment.verdict == Verdict::copy &&
             std::abs(start(hit.alignment) - start(best.alignment)) < 5;
    }
    const Span both = known.span.hull(span);
    if (both.size() == known.span.size()) return true;
    return both.size() <= longest_for(best) &&
           (hit.track == best.track || same_work_(hit.track, best.track));
  }

  /// A cover's introduction and ending seldom align, but in a concert the pauses show them.
  void reach_to_pauses(Performance& known) const {
    const Hit& hit = *known.hit;  // NOLINT(bugprone-unchecked-optional-access)
    const Span music = music_around(known.span), room = room_around(known);
    constexpr std::size_t copy_slack = 16;  // for a quiet opening, or a fade
    const auto may_add = [&](std::size_t beats) {
      return hit.alignment.verdict == Verdict::copy ? beats <= copy_slack
                                                    : known.span.size() + beats <= longest_for(hit);
    };
    if (music.first >= room.first && may_add(known.span.first - music.first))
      known.span.first = music.first;
    if (music.end <= room.end && may_add(music.end - known.span.end)) known.span.end = music.end;
  }

  void add_unidentified(Span rest, std::vector<Performance>& all) const {
    constexpr std::size_t fewest_beats = 32;  // less is what lies between two songs of a mix
    for (const Span music : music_) {
      if (music.common(rest).size() >= fewest_beats) all.push_back({music.common(rest)});
    }
  }

  TimedChroma recording_;
  std::vector<Span> music_;
  const SameWork& same_work_;
  std::vector<Performance> found_;
};

}  // namespace

std::vector<Span> between_pauses(TimedChroma recording) {
  constexpr double shortest_pause = 4;  // seconds
  constexpr double usual_beat = 0.5;
  constexpr std::size_t shortest_music = 4;  // a few beats of noise may happen to sound
  const auto seconds = [&](std::size_t beat) {
    return recording.has_times() ? recording.seconds(beat) : usual_beat * static_cast<double>(beat);
  };
  std::vector<Span> music;
  for (std::size_t beat = 0, run = 0; beat < recording.chroma.size(); ++beat) {
    run = contrast(recording.chroma[beat].data()).sounds ? run + 1 : 0;
    if (run < shortest_music) continue;
    const std::size_t first = beat + 1 - shortest_music;
    if (music.empty() || seconds(first) - seconds(music.back().end) >= shortest_pause)
      music.push_back({first});
    music.back().end = beat + 1;
  }
  return music;
}

std::vector<Performance> performances(
    TimedChroma recording, std::vector<Hit> hits,
    const std::function<bool(std::uint32_t, std::uint32_t)>& same_work) {
  std::ranges::stable_sort(hits, std::greater(), [](const Hit& hit) {
    const bool is_copy = hit.alignment.verdict == Verdict::copy;
    return std::tuple(hit.alignment.is_cover(), is_copy ? span_of(hit.alignment.a).size() : 0,
                      hit.alignment.score);
  });
  SetListBuilder builder(recording, same_work);
  for (const Hit& hit : hits) builder.offer(hit);
  return std::move(builder).finish();
}

}  // namespace coverseek
