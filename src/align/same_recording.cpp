#include "align/same_recording.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "chroma/silence.hpp"

namespace coverseek {
namespace {

using Bins = Eigen::Matrix<double, pitch_classes, 1>;

/// Of 200 copies at 0.8 to 1.35 times the speed, 197 reach this correlation. The likest two
/// performances in covers80, of one band in the studio and on stage, reach 0.67.
constexpr double least_correlation = 0.72;
/// Two people who write down one song agree on most notes, and reach up to about 0.95.
constexpr double least_correlation_of_scores = 0.97;

/// Whether the chroma is of notes rather than of sound, as a MIDI file's is. Then the pitches that
/// are not played are exactly equal, which they are in under 6% of a recording's beats.
bool is_score(Chroma beats) {
  const auto has_tie = [](const Beat& beat) {
    const auto [least, most] = std::ranges::minmax(beat);
    return least < most && std::ranges::count(beat, least) > 1;
  };
  return 10 * std::ranges::count_if(beats, has_tie) > std::ssize(beats);
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The integral over time of some beats' contrast.
class Integral {
 public:
  /// `edges` has when each beat starts, and when the last one ends.
  Integral(Chroma beats, std::vector<double> edges, unsigned key)
      : edges_(std::move(edges)), sums_{Bins::Zero()} {
    for (std::size_t n = 0; n < beats.size(); ++n) {
      const Contrast beat = contrast(beats[n].data());
      Bins sum = sums_.back();
      for (std::size_t p = 0; p < pitch_classes; ++p)
        sum[static_cast<Eigen::Index>(p)] +=
            beat.bins[(p + key) % pitch_classes] * (edges_[n + 1] - edges_[n]);
      sums_.push_back(sum);
    }
  }

  /// How the `length` after a moment differs from that before it.
  [[nodiscard]] Bins change(double time, double length) const {
    return at(time + length) - 2 * at(time) + at(time - length);
  }

 private:
  [[nodiscard]] Bins at(double time) const {
    const std::size_t next = std::ranges::upper_bound(edges_, time) - edges_.begin();
    if (next == 0 || next == edges_.size()) return next == 0 ? sums_.front() : sums_.back();
    const double share = (time - edges_[next - 1]) / (edges_[next] - edges_[next - 1]);
    return (1 - share) * sums_[next - 1] + share * sums_[next];
  }

  std::vector<double> edges_;
  std::vector<Bins> sums_;
};

/// The edges of a's and of b's beats on the path, all on a's clock.
std::array<std::vector<double>, 2> edges_of(TimedChroma a, TimedChroma b, const Path& path) {
  std::array<std::vector<double>, 2> edges;
  const bool is_timed = a.has_times() && b.has_times();
  for (std::size_t beat = path.front()[0]; beat <= path.back()[0]; ++beat)
    edges[0].push_back(is_timed ? a.seconds(beat) : static_cast<double>(beat));
  if (!is_timed) {  // then the path is all that ties the two together
    for (std::size_t n = 0; n + 1 < path.size(); ++n) {
      const auto [from, to] = std::pair(path[n], path[n + 1]);
      for (std::size_t beat = from[1]; beat < to[1]; ++beat)
        edges[1].push_back(
            std::lerp(from[0], to[0],
                      static_cast<double>(beat - from[1]) / static_cast<double>(to[1] - from[1])));
    }
    edges[1].push_back(edges[0].back());
    return edges;
  }

  // Medians, since a few steps of the path may be a beat off.
  std::vector<double> rates, offsets;
  for (std::size_t n = 0, half = path.size() / 2; n < half; ++n) {
    const double in_b = b.seconds(path[n + half][1]) - b.seconds(path[n][1]);
    rates.push_back((a.seconds(path[n + half][0]) - a.seconds(path[n][0])) / std::max(in_b, 1e-3));
  }
  const double rate = median(rates);
  for (const auto [i, j] : path) offsets.push_back(a.seconds(i) - rate * b.seconds(j));
  const double offset = median(offsets);
  for (std::size_t beat = path.front()[1]; beat <= path.back()[1]; ++beat)
    edges[1].push_back(offset + rate * b.seconds(beat));
  return edges;
}

}  // namespace

bool is_same_recording(TimedChroma a, TimedChroma b, const Path& path, unsigned key) {
  if (path.size() < 2 * run_beats) return false;
  const auto [edges_a, edges_b] = edges_of(a, b, path);
  const Integral first(a.chroma.subspan(path.front()[0], edges_a.size() - 1), edges_a, 0);
  const Integral second(b.chroma.subspan(path.front()[1], edges_b.size() - 1), edges_b, key);
  // The longer of the two tracks' beats.
  const std::size_t beats = std::min(edges_a.size(), edges_b.size()) - 1;
  const double beat = (edges_a.back() - edges_a.front()) / static_cast<double>(beats);

  const double least =
      is_score(a.chroma) && is_score(b.chroma) ? least_correlation_of_scores : least_correlation;

  // One tracker may have taken the other's off-beats, so shifts of up to half a beat are tried.
  for (const double shift : {0.0, 0.25, -0.25, 0.5, -0.5}) {
    double product = 0, square_a = 0, square_b = 0;
    for (std::size_t half_beat = 3; half_beat + 3 <= 2 * beats; ++half_beat) {
      const double time = edges_a.front() + beat * static_cast<double>(half_beat) / 2;
      const Bins x = first.change(time, beat), y = second.change(time + shift * beat, beat);
      product += x.dot(y);
      square_a += x.squaredNorm();
      square_b += y.squaredNorm();
    }
    if (product > least * std::sqrt(square_a * square_b)) return true;
  }
  return false;
}

}  // namespace coverseek
