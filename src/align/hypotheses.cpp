#include "align/hypotheses.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace coverseek {
namespace {

using PerKey = Eigen::Array<float, pitch_classes, 1>;

/// The bar and the penalty of an `AlignmentJob`, in standard deviations of the pair's runs.
constexpr float bar_deviations = 1.25F;
constexpr float penalty_deviations = 0.5F;
/// How many keys are tried. A short clip gets more, as its key is harder to guess and cheap to try.
constexpr std::size_t clip_beats = 128;
constexpr std::size_t song_keys = 2;
constexpr std::size_t clip_keys = 6;

/// The dot product of `a` and `b` for each key, with `b` transposed down by that many semitones.
template <std::size_t size>
PerKey in_every_key(const std::array<float, size>& a, const std::array<float, size>& b) {
  const Eigen::Map<const Eigen::VectorXf> x(a.data(), size), y(b.data(), size);
  PerKey products;
  for (Eigen::Index key = 0; key < products.size(); ++key) {
    const Eigen::Index turn = key * x.size() / products.size();
    products[key] =
        x.head(x.size() - turn).dot(y.tail(x.size() - turn)) + x.tail(turn).dot(y.head(turn));
  }
  return products;
}

/// The scale of an unrelated pair's result. It grows with the number of cells in which a path can
/// start, with the length that a path can reach, and with repetition, since in a repetitive song
/// one coincidence happens many times.
float null_scale(const Section& a, const Section& b, const Hypothesis& hypothesis) {
  const auto cells =
      static_cast<float>(a.views[hypothesis.view_a].sounding * b.views[hypothesis.view_b].sounding);
  const auto shorter = static_cast<float>(std::min(a.views[0].sounding, b.views[0].sounding));
  return std::sqrt(std::sqrt(cells * (shorter + 200) / 650)) *
         std::exp(0.7F * (a.repetition + b.repetition));
}

void add_keys(const Section& a, const Section& b, Hypothesis hypothesis,
              std::vector<Hypothesis>& hypotheses) {
  const TempoView& first = a.views[hypothesis.view_a];
  const TempoView& second = b.views[hypothesis.view_b];
  // Keys are ranked by two signs of a match: the mean chromas agree, and the runs vary much.
  const PerKey variances = in_every_key(first.lag_covariance, second.lag_covariance);
  const PerKey centred = variances - variances.mean();
  const PerKey fit = in_every_key(a.tonality, b.tonality) + centred.matrix().normalized().array();
  std::array<int, pitch_classes> keys;
  std::iota(keys.begin(), keys.end(), 0);
  std::ranges::sort(keys, {}, [&](int key) { return std::pair(-fit[key], key); });

  const bool is_clip = std::min(a.views[0].sounding, b.views[0].sounding) < clip_beats;
  const float chance = null_scale(a, b, hypothesis);
  for (const int key : std::span(keys).first(is_clip ? clip_keys : song_keys)) {
    // The standard deviation of runs is about 2,500 in music, and 2,000 in white noise.
    const float deviation = std::sqrt(std::max(variances[key], 1e6F));
    const float gains = deviation / (1 << gain_shift);
    const float rounding = (1 << gain_shift) / 2.0F;  // what the shift to a gain loses, on average
    hypothesis.job = {.bar = static_cast<std::int16_t>(bar_deviations * deviation - rounding),
                      .penalty = static_cast<std::int16_t>(std::lround(penalty_deviations * gains)),
                      .key = key};
    hypothesis.unit_strength = 1 / (gains * chance);
    hypotheses.push_back(hypothesis);
  }
}

}  // namespace

std::vector<Hypothesis> hypotheses_for(std::span<const Section> a, std::uint16_t i,
                                       std::span<const Section> b, std::uint16_t j) {
  std::vector<Hypothesis> hypotheses;
  if (a[i].featureless || b[j].featureless) return hypotheses;
  constexpr std::uint8_t views[][2] = {{0, 0}, {0, 1}, {1, 0}};
  for (const auto& [view_a, view_b] : views)
    add_keys(a[i], b[j], {i, j, view_a, view_b}, hypotheses);
  return hypotheses;
}

double score_of(float strength, std::size_t sections_a, std::size_t sections_b) {
  if (strength == 0) return 0;
  // Among unrelated real tracks, each unit of strength past this is ten times as rare.
  constexpr double common = 1.8;
  const double rarity =
      strength - common - std::log10(static_cast<double>(sections_a * sections_b));
  // log10(1 + 10^rarity), which is about the rarity if that is high, and is never negative.
  return std::max(rarity, 0.0) + std::log10(1 + std::pow(10, -std::abs(rarity)));
}

double least_cover_score(std::size_t candidates) {
  // By chance, one query in 300 then meets a track that passes. Songs that share a chord pattern,
  // as the blues do, pass more often.
  return 2.5 + std::log10(static_cast<double>(std::max<std::size_t>(candidates, 1)));
}

}  // namespace coverseek
