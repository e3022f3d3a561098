#include "align/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "align/harmony.hpp"
#include "align/score.hpp"

namespace coverseek {
namespace {

using Cell = std::array<std::size_t, 2>;

/// From this cosine between aligned beats, two tracks are one recording. Covers stay below 0.6.
constexpr double copy_likeness = 0.72;

/// The section of one track, at the tempo at which a hypothesis aligns it.
class Side {
 public:
  Side(TimedChroma track, std::size_t section, unsigned halves)
      : track_(track), sections_(sections(track.chroma)), halves_(halves) {
    part_ = sections_[std::min(section, sections_.size() - 1)];  // past the end only by damage
    record_ = record_of(part_);
    if (halves_ > 0) halved_ = at_half_tempo(Record{record_}.beats());
  }

  [[nodiscard]] std::size_t section_count() const { return sections_.size(); }
  [[nodiscard]] const SectionHeader& header() const { return Record{record_}.header(); }
  [[nodiscard]] Sequence sequence() const {
    return halves_ > 0 ? halved_ : Record{record_}.beats();
  }
  /// Converts an index in the sequence to the track's beat at which it starts.
  [[nodiscard]] std::size_t beat(std::size_t place) const {
    return part_.data() - track_.chroma.data() + (place << halves_);
  }
  [[nodiscard]] Stretch stretch(std::size_t first, std::size_t last) const {
    return {beat(first), beat(last + 1), seconds(beat(first)), seconds(beat(last + 1))};
  }

 private:
  /// When a beat starts, or NaN if unknown. The last beat is assumed as long as the one before.
  [[nodiscard]] double seconds(std::size_t beat) const {
    const auto times = track_.times;
    if (times.size() != track_.chroma.size()) return NAN;
    return beat < times.size() ? times[beat] : 2 * times.back() - times[times.size() - 2];
  }

  TimedChroma track_;
  std::vector<Chroma> sections_;
  unsigned halves_;
  Chroma part_;
  std::vector<Harmony> record_;
  std::vector<Harmony> halved_;
};

/// Follows the best path back from the largest H to where it starts. Returns it in forward order.
std::vector<Cell> trace(const Matrix<std::int16_t>& table, int penalty) {
  const std::size_t peak =
      std::ranges::find(table.values(), std::ranges::max(table.values())) - table.values().begin();
  std::vector<Cell> path{{peak / table.columns(), peak % table.columns()}};
  for (int best = 1; best > 0;) {
    const auto [i, j] = path.back();
    best = 0;
    Cell from;
    for (const auto [up, left] : {Cell{1, 1}, Cell{1, 2}, Cell{2, 1}}) {
      const int total =
          i < up || j < left ? 0 : table[i - up][j - left] - (up == left ? 0 : penalty);
      if (total <= best) continue;
      best = total;
      from = {i - up, j - left};
    }
    if (best > 0) path.push_back(from);
  }
  // A cell stands for the run that ends there, and the run passes the bar only once about half of
  // its beats match. So the match began that much before the path's first cell.
  for (std::size_t more = run_beats / 2; more > 0 && path.back()[0] > 0 && path.back()[1] > 0;
       --more) {
    path.push_back({path.back()[0] - 1, path.back()[1] - 1});
  }
  std::ranges::reverse(path);
  return path;
}

double likeness(Sequence a, Sequence b, std::span<const Cell> path, std::size_t key) {
  double product = 0, square_a = 0, square_b = 0;
  for (const auto [i, j] : path) {
    for (std::size_t p = 0; p < pitch_classes; ++p) {
      product += a[i][p] * b[j][(p + key) % pitch_classes];
      square_a += a[i][p] * a[i][p];
      square_b += b[j][p] * b[j][p];
    }
  }
  return product / std::sqrt(square_a * square_b);
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  return std::array{"none", "cover", "copy"}[static_cast<std::size_t>(verdict)];
}

Comparison explain(TimedChroma a, TimedChroma b, Outcome best, std::size_t candidates) {
  Comparison comparison;
  Alignment& found = comparison.alignment;
  if (best == Outcome()) return comparison;
  const Hypothesis hypothesis = best.hypothesis();
  const Side first(a, hypothesis.section_a, hypothesis.halves_a());
  const Side second(b, hypothesis.section_b, hypothesis.halves_b());
  if (views_to_align(first.header(), second.header()) == 0) return comparison;
  const AlignmentJob job = prepare_job(first.header(), second.header(), hypothesis).job;
  const std::vector<Cell> path =
      trace(alignment_table(first.sequence(), second.sequence(), job), job.penalty);
  for (const auto [i, j] : path) comparison.path.push_back({first.beat(i), second.beat(j)});

  found.score = score_of(best, first.section_count(), second.section_count());
  found.transpose = job.key;
  found.a = first.stretch(path.front()[0], path.back()[0]);
  found.b = second.stretch(path.front()[1], path.back()[1]);
  found.tempo_ratio = (found.a.end - found.a.start) / (found.b.end - found.b.start);
  if (!std::isnormal(found.tempo_ratio)) {
    found.tempo_ratio = static_cast<double>(found.a.end_beat - found.a.first_beat) /
                        static_cast<double>(found.b.end_beat - found.b.first_beat);
  }
  if (found.score >= least_cover_score(candidates)) {
    const bool same = likeness(first.sequence(), second.sequence(), path, job.key) >= copy_likeness;
    found.verdict = same ? Verdict::copy : Verdict::cover;
  }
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
