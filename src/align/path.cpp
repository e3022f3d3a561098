#include "align/path.hpp"

#include <algorithm>
#include <numeric>

#include "align/harmony.hpp"

namespace coverseek {
namespace {

using Cell = std::array<std::size_t, 2>;

/// Two beats that correspond, and the product of their harmonies. Its unit is such that a run of
/// such products would be one standard deviation.
struct PathStep {
  Cell beats;
  double likeness;
};

/// Some beats of one track, as they are aligned: at one tempo, and forwards or backwards.
class Piece {
 public:
  Piece(Chroma track, Chroma part, unsigned halves, bool backwards = false)
      : first_(part.data() - track.data()),
        size_(part.size()),
        halves_(halves),
        backwards_(backwards) {
    record_ = backwards ? record_of(std::vector(part.rbegin(), part.rend()), false)
                        : record_of(part, false);
    if (halves_ > 0) halved_ = at_half_tempo(Record{record_}.beats());
  }

  /// Starts with the beat `from`, and has at most `length` places.
  static Piece onwards(Chroma track, std::size_t from, std::size_t length, unsigned halves,
                       bool backwards) {
    const std::size_t edge = backwards ? from + (1U << halves) : from;
    const std::size_t beats = std::min(length << halves, backwards ? edge : track.size() - edge);
    return {track, track.subspan(backwards ? edge - beats : edge, beats), halves, backwards};
  }

  [[nodiscard]] const SectionHeader& header() const { return Record{record_}.header(); }
  [[nodiscard]] Sequence sequence() const {
    return halves_ > 0 ? halved_ : Record{record_}.beats();
  }
  /// The track's first beat of a place in the sequence.
  [[nodiscard]] std::size_t beat(std::size_t place) const {
    return first_ + (backwards_ ? size_ - ((place + 1) << halves_) : place << halves_);
  }

 private:
  std::size_t first_;
  std::size_t size_;
  unsigned halves_;
  bool backwards_;
  std::vector<Harmony> record_;
  std::vector<Harmony> halved_;
};

/// Two pieces under a hypothesis.
struct Meeting {
  Meeting(Piece first, Piece second, const Hypothesis& hypothesis)
      : a(std::move(first)),
        b(std::move(second)),
        job(prepare_job(a.header(), b.header(), hypothesis).job),
        deviation(run_deviation(a.header(), b.header(), hypothesis)) {}

  [[nodiscard]] bool has_harmony() const { return views_to_align(a.header(), b.header()) > 0; }

  [[nodiscard]] PathStep step(Cell cell) const {
    const Harmony &x = a.sequence()[cell[0]], &y = b.sequence()[cell[1]];
    int product = 0;
    for (std::size_t p = 0; p < pitch_classes; ++p)
      product += x[p] * y[(p + job.key) % pitch_classes];
    return {{a.beat(cell[0]), b.beat(cell[1])}, product / deviation * run_beats};
  }

  Piece a;
  Piece b;
  AlignmentJob job;
  double deviation;
};

constexpr std::array moves = {Cell{1, 1}, Cell{1, 2}, Cell{2, 1}};

/// Follows the best path back from the largest H to where it starts. Returns it in forward order.
std::vector<Cell> trace(const Matrix<std::int16_t>& table, int penalty) {
  std::vector<Cell> path{{0, 0}};
  for (std::size_t i = 0; i < table.rows(); ++i) {
    std::int16_t most = 0;
    for (const std::int16_t total : table[i]) most = total > most ? total : most;  // vectorized
    if (most > table[path[0][0]][path[0][1]])
      path[0] = {i, static_cast<std::size_t>(std::ranges::find(table[i], most) - table[i].begin())};
  }
  for (int best = 1; best > 0;) {
    const auto [i, j] = path.back();
    best = 0;
    Cell from;
    for (const auto [up, left] : moves) {
      const int total =
          i < up || j < left ? 0 : table[i - up][j - left] - (up == left ? 0 : penalty);
      if (total <= best) continue;
      best = total;
      from = {i - up, j - left};
    }
    if (best > 0) path.push_back(from);
  }
  // A cell stands for the run that ends there, so the match may begin that much earlier.
  for (std::size_t more = run_beats - 1; more > 0 && path.back()[0] > 0 && path.back()[1] > 0;
       --more) {
    path.push_back({path.back()[0] - 1, path.back()[1] - 1});
  }
  std::ranges::reverse(path);
  return path;
}

/// The likeness that steps must reach, on the whole, to count for a path like this one. Chance can
/// keep a path going at about 1.5. That is far below a copy's 5 to 8, but not below much of a weak
/// cover's. So the bar follows the path's best eight bars.
double bar_for(std::span<const PathStep> steps) {
  const std::size_t length = std::min<std::size_t>(steps.size(), 32);
  double sum = 0, best = 0;
  for (std::size_t n = 0; n < steps.size(); ++n) {
    sum += steps[n].likeness - (n >= length ? steps[n - length].likeness : 0);
    best = std::max(best, sum);
  }
  return std::clamp(0.45 * best / static_cast<double>(length) - 0.8, 0.25, 2.75);
}

/// The best path that starts at the pieces' first places and stays near their diagonal, without
/// that start. It crosses a stretch that does not match if more follows that does.
std::vector<PathStep> continuation(const Meeting& meeting, double bar) {
  constexpr std::size_t reach = 24;  // to either side of the diagonal
  constexpr double penalty = 8;  // high, as single beats match by chance more often than runs do
  const Sequence a = meeting.a.sequence(), b = meeting.b.sequence();
  struct Entry {
    double total = -INFINITY;
    Cell from;
  };
  Matrix<Entry> band(a.size(), 2 * reach + 1);
  const auto at = [&](Cell cell) -> Entry* {
    const std::size_t column = cell[1] + reach - cell[0];  // any of these may have wrapped around
    return cell[0] < a.size() && cell[1] < b.size() && column <= 2 * reach ? &band[cell[0]][column]
                                                                           : nullptr;
  };
  Cell best{0, 0};
  at(best)->total = 0;
  for (std::size_t i = 1; i < a.size(); ++i) {
    for (std::size_t j = i - std::min(i, reach); j < std::min(b.size(), i + reach + 1); ++j) {
      Entry& entry = *at({i, j});
      for (const auto [up, left] : moves) {
        const Cell from{i - up, j - left};
        const double total =
            at(from) == nullptr ? -INFINITY : at(from)->total - (up == left ? 0 : penalty);
        if (total > entry.total) entry = {total, from};
      }
      const bool is_pause = a[i] == Harmony{} && b[j] == Harmony{};
      if (!is_pause) entry.total += meeting.step({i, j}).likeness - bar;
      if (entry.total > at(best)->total) best = {i, j};
    }
  }
  std::vector<PathStep> steps;
  for (Cell cell = best; cell[0] > 0; cell = at(cell)->from) steps.push_back(meeting.step(cell));
  std::ranges::reverse(steps);
  return steps;
}

/// Continues a path from its last step, a piece at a time.
void extend(std::vector<PathStep>& steps, Chroma a, Chroma b, const Hypothesis& hypothesis,
            bool backwards, double bar) {
  constexpr std::size_t piece_places = 384;
  // A piece begins a little before the path's end, so that even a track's last beats have harmony.
  constexpr std::size_t overlap = 32;
  for (;;) {
    const std::size_t back = std::min(overlap, steps.size() - 1);
    const Cell from = steps[steps.size() - 1 - back].beats;
    const Meeting meeting(
        Piece::onwards(a, from[0], piece_places, hypothesis.halves_a(), backwards),
        Piece::onwards(b, from[1], piece_places, hypothesis.halves_b(), backwards), hypothesis);
    if (!meeting.has_harmony()) return;
    const std::vector<PathStep> more = continuation(meeting, bar);
    if (more.empty()) return;
    const std::size_t last = steps.back().beats[0], next = more.back().beats[0];
    if (backwards ? next >= last : next <= last) return;
    steps.resize(steps.size() - back);
    steps.insert(steps.end(), more.begin(), more.end());
  }
}

/// The consecutive steps that pass the bar by most in all.
std::vector<PathStep> best_part(std::span<const PathStep> steps, double bar) {
  std::span<const PathStep> part = steps;
  double sum = 0, best = 0;
  for (std::size_t first = 0, n = 0; n < steps.size(); ++n) {
    sum += steps[n].likeness - bar;
    if (sum > best) std::tie(best, part) = std::pair(sum, steps.subspan(first, n + 1 - first));
    if (sum < 0) std::tie(sum, first) = std::pair(0, n + 1);
  }
  return {part.begin(), part.end()};
}

}  // namespace

Path trace_path(Chroma a, Chroma section_a, Chroma b, Chroma section_b,
                const Hypothesis& hypothesis, bool beyond) {
  const Meeting meeting(Piece(a, section_a, hypothesis.halves_a()),
                        Piece(b, section_b, hypothesis.halves_b()), hypothesis);
  if (!meeting.has_harmony()) return {};
  std::vector<PathStep> steps;
  for (const Cell cell :
       trace(alignment_table(meeting.a.sequence(), meeting.b.sequence(), meeting.job),
             meeting.job.penalty))
    steps.push_back(meeting.step(cell));

  const double bar = bar_for(steps);
  steps = best_part(steps, bar);
  for (const bool backwards : {false, true}) {
    if (beyond) extend(steps, a, b, hypothesis, backwards, std::max(bar, 1.25));
    std::ranges::reverse(steps);
  }
  Path path(steps.size());
  std::ranges::transform(steps, path.begin(), &PathStep::beats);
  return path;
}

}  // namespace coverseek
