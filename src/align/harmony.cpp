#include "align/harmony.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <cstring>

#include "align/regularity.hpp"
#include "base/portable.hpp"
#include "chroma/silence.hpp"

namespace coverseek {
namespace {

constexpr int pitches = pitch_classes;
using Frames = Eigen::Matrix<float, pitches, Eigen::Dynamic>;
using Frame = Eigen::Matrix<float, pitches, 1>;
using Square = Eigen::Matrix<float, pitches, pitches>;

/// About three minutes.
constexpr std::size_t section_beats = 384;
/// A section is featureless if the mean squared distance of its beats from their mean is below
/// this. In music it is about 0.5.
constexpr float least_variation = 0.02F;
/// The length that a typical harmony is scaled to. It keeps an alignment's result within 16 bits.
constexpr float typical_length = 52;

/// Takes off half of the mean of the six bars around each beat, so that a chord that is held, or a
/// section's own key, counts for less than a change does.
Frames without_slow_part(const Frames& frames) {
  constexpr Eigen::Index reach = 12;
  Frames fast(pitches, frames.cols());
  Frame sum = frames.leftCols(reach).rowwise().sum();
  for (Eigen::Index n = 0; n < frames.cols(); ++n) {
    if (n + reach < frames.cols()) sum += frames.col(n + reach);
    if (n > reach) sum -= frames.col(n - reach - 1);
    fast.col(n) = frames.col(n) - (0.5F / (2 * reach + 1)) * sum;
  }
  return fast;
}

/// Partial whitening: it reduces the combinations of pitches that vary most, because a song's rare
/// chords identify it better than its two main ones.
Frames whitened(const Frames& frames) {
  Square scatter = Square::Zero();
  for (const auto frame : frames.colwise()) scatter.noalias() += frame * frame.transpose();
  const Eigen::SelfAdjointEigenSolver<Square> axes(scatter);
  const Frame scales = (axes.eigenvalues().array() + 0.1F * axes.eigenvalues().mean()).pow(-0.3F);
  const Square whitening =
      (axes.eigenvectors() * scales.asDiagonal()).lazyProduct(axes.eigenvectors().transpose());
  return whitening.lazyProduct(frames);
}

/// Rounds to 8 bits. Each beat's norm is first replaced by its square root, so that a few strong
/// beats do not outweigh the rest.
std::vector<Harmony> quantized(const Frames& frames, float sounding) {
  if (frames.cols() == 0) return {};  // never so, but GCC warns without it
  const Eigen::ArrayXf lengths = frames.colwise().norm().transpose().array() + 1e-20F;
  const float scale = typical_length * std::sqrt(sounding / lengths.sum());
  const Eigen::ArrayXf factors = (scale * lengths.sqrt()).min(longest_harmony - 2) / lengths;
  std::vector<Harmony> beats(frames.cols());
  for (Eigen::Index n = 0; n < frames.cols(); ++n) {
    const Frame raised = factors[n] * frames.col(n).array() + 128.5F;  // so that the cast rounds
    for (int p = 0; p < pitches; ++p)
      beats[n][p] = static_cast<std::int8_t>(static_cast<int>(raised[p]) - 128);
  }
  return beats;
}

SequenceStatistics statistics_of(Sequence beats) {
  constexpr std::size_t lags = SequenceStatistics::lags;
  SequenceStatistics statistics{};
  statistics.sounding =
      std::max<std::size_t>(beats.size() - std::ranges::count(beats, Harmony{}), 1);
  const std::size_t length = round_up(beats.size(), 16);
  Matrix<std::int16_t> bins(pitch_classes, length + lags);
  for (std::size_t n = 0; n < beats.size(); ++n) {
    for (std::size_t p = 0; p < pitch_classes; ++p)
      bins[p][n] = beats[n][p];  // NOLINT(*-signed-char-*)
  }
  Eigen::Array<float, sizeof(statistics.lag_covariance), 1> covariances;
  float* covariance = covariances.data();
  for (std::size_t p = 0; p < pitch_classes; ++p) {
    for (std::size_t lag = 0; lag < lags; ++lag) {
      // This many ordered pairs of a run's beats lie `lag` apart.
      const auto pairs = static_cast<float>(lag == 0 ? run_beats : 2 * (run_beats - lag));
      const float weight = std::sqrt(pairs) / static_cast<float>(statistics.sounding);
      std::array<int, pitch_classes> sums{};
      for (std::size_t n = 0; n < length; ++n) {
        for (std::size_t q = 0; q < pitch_classes; ++q) sums[q] += bins[p][n + lag] * bins[q][n];
      }
      for (std::size_t interval = 0; interval < pitch_classes; ++interval) {
        *covariance++ = weight * static_cast<float>(sums[(p + interval) % pitch_classes]);
      }
    }
  }
  statistics.scale = std::max(covariances.abs().maxCoeff(), 1.0F) / INT8_MAX;
  std::ranges::transform(covariances, statistics.lag_covariance, [&](float value) {
    return static_cast<std::int8_t>(value / statistics.scale + std::copysign(0.5F, value));
  });
  return statistics;
}

}  // namespace

std::vector<Chroma> overlapping_parts(Chroma chroma, std::size_t beats) {
  const std::size_t last = chroma.size() - beats;
  const std::size_t hops = divide_up(last, beats / 2);
  std::vector<Chroma> parts;
  for (std::size_t hop = 0; hop <= hops; ++hop)
    parts.push_back(chroma.subspan(hop * last / hops, beats));
  return parts;
}

std::vector<Chroma> sections(Chroma chroma) {
  chroma = without_silence(chroma);
  if (chroma.size() <= longest_sequence) return {chroma};
  return overlapping_parts(chroma, section_beats);
}

std::vector<Harmony> record_of(Chroma section, bool to_score) {
  std::vector<Harmony> record(header_beats + section.size());
  Frames frames(pitches, section.size());
  for (Eigen::Index n = 0; n < frames.cols(); ++n)
    frames.col(n) = Frame::Map(contrast(section[n].data()).bins);
  const Eigen::RowVectorXf is_sounding = (frames.colwise().squaredNorm().array() > 0).cast<float>();
  const float sounding = is_sounding.sum();
  if (sounding < std::max(fewest_beats, section.size() / 10)) return record;
  const Frame mean = frames.rowwise().sum() / sounding;
  frames.noalias() -= mean * is_sounding;
  if (frames.squaredNorm() < least_variation * sounding) return record;

  const std::vector<Harmony> beats =
      quantized(whitened(without_slow_part(frames) * is_sounding.asDiagonal()), sounding);
  SectionHeader header{{statistics_of(beats), statistics_of(at_half_tempo(beats))}};
  if (to_score) measure_regularity(beats, header);
  std::memcpy(record.data(), &header, sizeof header);
  std::ranges::copy(beats, &record[header_beats]);
  return record;
}

std::vector<Harmony> records_of(Chroma track) {
  std::vector<Harmony> records;
  for (const Chroma section : sections(track)) {
    const std::vector<Harmony> record = record_of(section);
    records.insert(records.end(), record.begin(), record.end());
  }
  return records;
}

}  // namespace coverseek
