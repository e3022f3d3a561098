#include "align/explain.hpp"

#include <fmt/format.h>

#include "align/harmony.hpp"
#include "align/same_recording.hpp"
#include "align/score.hpp"
#include "chroma/silence.hpp"

namespace coverseek {
namespace {

/// Whether the match is a short passage that two longer tracks merely share, such as a jingle.
bool is_shared_passage(TimedChroma a, TimedChroma b, const Alignment& found) {
  constexpr double usual_beat = 0.45;  // in seconds, for chroma without times
  // A passage is shorter than this, in seconds. A song's opening or closing theme may be longer.
  constexpr double anywhere = 28, at_an_end = 45;
  const auto is_passage = [](TimedChroma track, const Stretch& part) {
    const Chroma music = without_silence(track.chroma);
    const std::size_t first = music.data() - track.chroma.data(),
                      beats = part.end_beat - part.first_beat;
    const bool is_at_end = part.first_beat < first + 8 || part.end_beat + 8 > first + music.size();
    const double seconds =
        track.has_times() ? part.end - part.start : usual_beat * static_cast<double>(beats);
    return 2 * beats < music.size() &&
           seconds < (is_at_end && music.size() <= longest_sequence ? at_an_end : anywhere);
  };
  return is_passage(a, found.a) && is_passage(b, found.b);
}

Verdict verdict_for(TimedChroma a, TimedChroma b, const Comparison& comparison,
                    std::size_t candidates) {
  const Alignment& found = comparison.alignment;
  if (found.score < least_possible_score(candidates)) return Verdict::none;
  if (is_shared_passage(a, b, found)) return Verdict::possible;
  const bool passes = found.score >= least_cover_score(candidates);
  // A short clip cannot reach a cover's score. It still counts as a copy if nearly all of it
  // matches, and agrees in every small change.
  const bool is_whole = 4 * (found.a.end_beat - found.a.first_beat) >= 3 * a.chroma.size() ||
                        4 * (found.b.end_beat - found.b.first_beat) >= 3 * b.chroma.size();
  if ((passes || is_whole) && is_same_recording(a, b, comparison.path, found.transpose))
    return Verdict::copy;
  return passes ? Verdict::cover : Verdict::possible;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  return std::array{"none", "cover", "copy", "possible"}[static_cast<std::size_t>(verdict)];
}

Comparison explain(TimedChroma a, TimedChroma b, Outcome best, std::size_t candidates,
                   Chroma window) {
  if (best == Outcome()) return {};
  const Hypothesis hypothesis = best.hypothesis();
  const std::vector<Chroma> parts_a = sections(window.empty() ? a.chroma : window),
                            parts_b = sections(b.chroma);
  // Only a damaged catalog has more sections stored than the chroma gives.
  if (hypothesis.section_a >= parts_a.size() || hypothesis.section_b >= parts_b.size()) return {};
  const double score = score_of(best, parts_a.size(), parts_b.size());
  // The match may go on past a window or a section. It may also go on past the best cell, as a
  // copy of over some 600 beats reaches the largest H that 16 bits hold.
  const bool may_go_on = !window.empty() ||
                         std::max(a.chroma.size(), b.chroma.size()) > longest_sequence ||
                         (score > 20 && parts_a[0].size() > 600);
  Comparison comparison{.path = trace_path(a.chroma, parts_a[hypothesis.section_a], b.chroma,
                                           parts_b[hypothesis.section_b], hypothesis,
                                           may_go_on && score >= least_possible_score(1))};
  if (comparison.path.empty()) return {};

  Alignment& found = comparison.alignment;
  const auto [first, last] = std::pair(comparison.path.front(), comparison.path.back());
  found.score = score;
  found.transpose = static_cast<int>(hypothesis.view % pitch_classes);
  found.a = a.stretch(first[0], last[0] + (1U << hypothesis.halves_a()));
  found.b = b.stretch(first[1], last[1] + (1U << hypothesis.halves_b()));
  found.tempo_ratio = (found.a.end - found.a.start) / (found.b.end - found.b.start);
  if (!std::isnormal(found.tempo_ratio)) {
    found.tempo_ratio = static_cast<double>(found.a.end_beat - found.a.first_beat) /
                        static_cast<double>(found.b.end_beat - found.b.first_beat);
  }
  found.verdict = verdict_for(a, b, comparison, candidates);
  return comparison;
}

void notice_if_featureless(std::string_view name, Chroma chroma, const Runtime& runtime) {
  if (std::ranges::any_of(records_of(chroma), [](const Harmony& row) { return row != Harmony{}; }))
    return;
  runtime.notice(fmt::format(
      "{}: matches nothing, as it has too little harmony to align: that takes {} beats with "
      "changes of chord",
      name.empty() ? "a track" : name, fewest_beats));
}

}  // namespace coverseek
