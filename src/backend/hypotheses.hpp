#pragma once

// From the products of two sections' signatures to the rank of a track. Every device computes these
// very operations in this very order, so all get the same bits.
//
// It is not known beforehand in which key, at which tempo, or in which of their sections two tracks
// match. Each guess at those is a *hypothesis*, and is aligned. Its *strength* is the result, in
// units of what unrelated tracks like these would reach. The strongest gives the pair's score.

#include <cmath>
#include <cstdint>

#include "backend/sections.hpp"
#include "base/portable.hpp"

namespace coverseek {

/// The bits of floats that are not negative are in the order of the floats.
COVERSEEK_PORTABLE std::uint32_t bits_of(float value) {
  return __builtin_bit_cast(std::uint32_t, value);
}

/// Base-2 logarithms and powers to within 0.01, from operations that every device rounds alike.
COVERSEEK_PORTABLE float rough_log2(float x) {
  const float fraction = static_cast<float>(bits_of(x) & 0x7fffff) * 0x1p-23F;
  return static_cast<float>(static_cast<int>(bits_of(x) >> 23) - 127) +
         fraction * (1 + 0.346F * (1 - fraction));
}
COVERSEEK_PORTABLE float rough_exp2(float x) {
  const float whole = floorf(fminf(fmaxf(x, -100), 100)), fraction = x - whole;
  return __builtin_bit_cast(float, static_cast<std::uint32_t>(whole + 127) << 23) *
         (1 + fraction * (1 - 0.34F * (1 - fraction)));
}

/// The dot product of `size` bytes, which is a multiple of 4. Both are aligned to 4.
COVERSEEK_PORTABLE int byte_product(const std::int8_t* a, const std::int8_t* b, std::size_t size) {
  int sum = 0;
#ifdef __CUDA_ARCH__
  for (std::size_t i = 0; i < size; i += 4)
    sum = __dp4a(*reinterpret_cast<const int*>(a + i), *reinterpret_cast<const int*>(b + i), sum);
#else
  for (std::size_t i = 0; i < size; ++i) sum += a[i] * b[i];
#endif
  return sum;
}

/// One less the cosine of two signatures, near enough, from their product and the sum of their
/// squared lengths. It is exactly 0 for equal ones. Most covers are heard at the query's own tempo,
/// so the other views count as a little farther.
COVERSEEK_PORTABLE float view_distance(unsigned tempo, int product, int squares) {
  constexpr float other_tempo = 0.03F;
  const int both = squares > 0 ? squares : 1;
  return static_cast<float>(both - 2 * product) / static_cast<float>(both) +
         (tempo > 0 ? other_tempo : 0);
}

/// How a query's section meets a candidate's, in each view.
struct ViewProducts {
  int products[view_count];  ///< of the candidate's signature with the query's, transposed
  int squares[tempo_count];  ///< the two signatures' squared lengths, added

  [[nodiscard]] COVERSEEK_PORTABLE float distance(unsigned tempo, int product) const {
    return view_distance(tempo, product, squares[tempo]);
  }

  /// In the best view.
  [[nodiscard]] COVERSEEK_PORTABLE float least_distance() const {
    float least = INFINITY;
    COVERSEEK_UNROLL
    for (unsigned tempo = 0; tempo < tempo_count; ++tempo) {
      int best = INT32_MIN;
      COVERSEEK_UNROLL
      for (unsigned key = 0; key < pitch_classes; ++key) {
        const int product = products[tempo * pitch_classes + key];
        best = product > best ? product : best;
      }
      const float own = distance(tempo, best);
      least = own < least ? own : least;
    }
    return least;
  }
};

inline constexpr unsigned view_bits = 6;
inline constexpr unsigned section_bits = 13;

struct Hypothesis {
  std::uint32_t section_a;  ///< of the query
  std::uint32_t section_b;
  std::uint32_t view;

  /// 1 if this side is aligned at half tempo. A view at double tempo halves the candidate instead.
  [[nodiscard]] COVERSEEK_PORTABLE unsigned halves_a() const {
    return view / pitch_classes == static_cast<unsigned>(Tempo::half) ? 1 : 0;
  }
  [[nodiscard]] COVERSEEK_PORTABLE unsigned halves_b() const {
    return view / pitch_classes == static_cast<unsigned>(Tempo::twice) ? 1 : 0;
  }
};

/// A hypothesis and its strength, packed so that the greater number is the stronger hypothesis, or
/// of equals the earlier. It is 0 if nothing aligns.
struct Outcome {
  unsigned long long packed = 0;  // NOLINT(google-runtime-int): as CUDA's atomicMax takes it

  static COVERSEEK_PORTABLE Outcome of(const Hypothesis& hypothesis, float strength) {
    if (!(strength > 0)) return {};
    const std::uint32_t which = (hypothesis.section_a << section_bits | hypothesis.section_b)
                                    << view_bits |
                                hypothesis.view;
    return {std::uint64_t{bits_of(strength)} << 32 | ~which};
  }
  [[nodiscard]] COVERSEEK_PORTABLE float strength() const {
    return __builtin_bit_cast(float, static_cast<std::uint32_t>(packed >> 32));
  }
  [[nodiscard]] Hypothesis hypothesis() const {
    const auto which = ~static_cast<std::uint32_t>(packed);
    return {which >> view_bits >> section_bits, (which >> view_bits) % (1U << section_bits),
            which % (1U << view_bits)};
  }
  bool operator==(const Outcome&) const = default;
};

inline constexpr unsigned most_views_aligned = 24;

COVERSEEK_PORTABLE std::uint32_t shorter_of(const SectionHeader& a, const SectionHeader& b) {
  const std::uint32_t first = a.statistics[0].sounding, second = b.statistics[0].sounding;
  return first < second ? first : second;
}

/// How many of the nearest views are aligned: two for songs. A clip gets more, as its key is harder
/// to guess and cheaper to try.
COVERSEEK_PORTABLE unsigned views_to_align(const SectionHeader& a, const SectionHeader& b) {
  if (shorter_of(a, b) == 0) return 0;
  constexpr unsigned beats = 640;  // so a clip costs about as much as a song
  const unsigned count = beats / shorter_of(a, b);
  return count < 2 ? 2 : count < most_views_aligned ? count : most_views_aligned;
}

/// Calls `visit(view)` for the `count` nearest views.
template <class Visit>
COVERSEEK_PORTABLE void for_nearest_views(const ViewProducts& pair, unsigned count, Visit visit) {
  // Each view's number takes the last bits of its distance. A GPU can then keep all in registers.
  constexpr std::uint32_t mask = (1U << view_bits) - 1;
  std::uint32_t order[view_count];
  COVERSEEK_UNROLL
  for (unsigned view = 0; view < view_count; ++view)
    order[view] =
        (bits_of(pair.distance(view / pitch_classes, pair.products[view])) & ~mask) | view;
  for (std::uint32_t from = 0; count > 0; --count) {
    std::uint32_t next = UINT32_MAX;
    COVERSEEK_UNROLL
    for (const std::uint32_t other : order) next = other >= from && other < next ? other : next;
    visit(next & mask);
    from = next + 1;
  }
}

/// The scale of an unrelated pair's result, in standard deviations of its runs. It grows with the
/// number of cells in which a path can start, with the length that a path can reach, and with
/// repetition, since in a repetitive song one coincidence happens many times. tools/score/fit.py
/// fits the constants, so that each unit of strength is ten times as rare as the one before.
COVERSEEK_PORTABLE float null_scale(const SectionHeader& a, const SectionHeader& b,
                                    const Hypothesis& hypothesis) {
  constexpr float constant = -2.104F, by_cells = 0.282F, by_length = 0.189F, by_redundancy = 0.129F;
  // Two loops that match once by chance match to the end, but a loop and a song do not.
  const float regularity = fminf(a.regularity, b.regularity);
  const float cells = static_cast<float>(a.statistics[hypothesis.halves_a()].sounding) *
                      static_cast<float>(b.statistics[hypothesis.halves_b()].sounding);
  return rough_exp2(constant + regularity + by_cells * rough_log2(cells) +
                    by_length * rough_log2(static_cast<float>(shorter_of(a, b)) + 200) +
                    by_redundancy * rough_log2(a.redundancy * b.redundancy));
}

/// The standard deviation of the runs in a hypothesis's table.
COVERSEEK_PORTABLE double run_deviation(const SectionHeader& a, const SectionHeader& b,
                                        const Hypothesis& hypothesis) {
  // It is about 2,500 in music, and 2,000 in white noise.
  constexpr double least_variance = 3e5;
  constexpr double most_variance = 6e8;  // for the bar to fit 16 bits

  const SequenceStatistics& first = a.statistics[hypothesis.halves_a()];
  const SequenceStatistics& second = b.statistics[hypothesis.halves_b()];
  const unsigned key = hypothesis.view % pitch_classes;
  const std::size_t turn = key * SequenceStatistics::per_pitch;
  const std::size_t rest = sizeof(first.lag_covariance) - turn;
  const double variance = static_cast<double>(first.scale) * second.scale *
                          (byte_product(first.lag_covariance, second.lag_covariance + turn, rest) +
                           byte_product(first.lag_covariance + rest, second.lag_covariance, turn));
  return sqrt(fmin(fmax(variance, least_variance), most_variance));
}

/// How a hypothesis is aligned.
struct PreparedJob {
  AlignmentJob job;     ///< its `b` is that of the candidate's section 0
  float unit_strength;  ///< the strength of a result of 1
};

COVERSEEK_PORTABLE PreparedJob prepare_job(const SectionHeader& a, const SectionHeader& b,
                                           const Hypothesis& hypothesis) {
  // In standard deviations of the pair's runs.
  constexpr double bar = 1.25;
  constexpr double penalty = 0.5;
  const double deviation = run_deviation(a, b, hypothesis);
  const unsigned key = hypothesis.view % pitch_classes;
  const double gains = deviation / (1 << gain_shift);
  const double rounding = (1 << gain_shift) / 2.0;  // what the shift to a gain loses, on average
  return {{2 * hypothesis.section_a + hypothesis.halves_a(), hypothesis.halves_b(),
           static_cast<std::int16_t>(bar * deviation - rounding),
           static_cast<std::int16_t>(rint(penalty * gains)), static_cast<std::int32_t>(key)},
          static_cast<float>(1 / (gains * null_scale(a, b, hypothesis)))};
}

/// A track's place in a query's ranking: the lower comes first. All tracks that were aligned come
/// before all that were not.
using Standing = std::uint32_t;
inline constexpr Standing first_unaligned = 0x80000000;
inline constexpr Standing left_out = UINT32_MAX;

COVERSEEK_PORTABLE Standing unaligned_standing(float distance) {
  return first_unaligned | bits_of(distance);
}

COVERSEEK_PORTABLE float distance_in(Standing unaligned) {
  return __builtin_bit_cast(float, unaligned & ~first_unaligned);
}

/// The alignment and the network both count. Each of a track's sections is another try at a match
/// by chance, so their logarithm is taken off, as in its score.
COVERSEEK_PORTABLE Standing aligned_standing(float distance, Outcome best, std::uint32_t sections) {
  constexpr float network_weight = 4;
  constexpr float offset = 16;  // keeps the merit positive
  const float log10_sections = 0.301F * rough_log2(static_cast<float>(sections));
  const float merit = offset + best.strength() - log10_sections - network_weight * distance;
  return first_unaligned - 1 - bits_of(merit);
}

}  // namespace coverseek
