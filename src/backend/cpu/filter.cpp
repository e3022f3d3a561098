#include "backend/cpu/filter.hpp"

#include <bit>
#include <limits>

#include "backend/cpu/multiply.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/filter.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

/// Rows are tested in runs of this many, so that a run with no candidate costs only one branch.
constexpr std::size_t run_rows = column_block;

QuantizedPoint quantize_point(const float* vector, Metric metric, std::span<const float> centre,
                              std::span<double> scratch, std::int16_t* direction) {
  const std::size_t size = centre.size();
  const double scale = point_scale(
      metric, metric == Metric::cosine ? fixed_order_sum<Term::product>(vector, vector, size) : 0);
  for (std::size_t i = 0; i < size; ++i) scratch[i] = point_coordinate(vector[i], scale, centre[i]);
  const double squared = fixed_order_sum<Term::product>(scratch.data(), scratch.data(), size);

  const PointSize point = point_size(squared, scale);
  const double to_unit = squared > 0 ? 1 / std::sqrt(squared) : 0;

  // The longer the int16 direction, the smaller its rounding error, and 46000² still fits an int32.
  // But if one coordinate has over half of the energy, it might then overflow an int16.
  constexpr double longest = 46000;
  std::int64_t near_axis = 0;
  for (const double value : scratch) near_axis += value * value > 0.5 * squared ? 1 : 0;
  const double length = near_axis > 0 ? int16_unit : longest;
  for (std::size_t i = 0; i < size; ++i) {
    const double units = scratch[i] * (to_unit * length);
    direction[i] = static_cast<std::int16_t>(units + std::copysign(0.5, units));
    scratch[i] = units - direction[i];
  }
  const double moved = fixed_order_sum<Term::product>(scratch.data(), scratch.data(), size);
  return {static_cast<float>(point.length / length), point.square,
          static_cast<float>(std::sqrt(moved) / length)};
}

/// Lower and upper bounds on D, the squared distance of backend/filter.hpp, for a SIMD vector of
/// rows. The constructor computes the terms that depend on the query alone.
class Bounds {
 public:
  explicit Bounds(const Estimates& block)
      : block_(block),
        cross_(hn::Set(floats, -2 * block.query.length)),
        less_(hn::Set(floats, 1 - block.slack.relative)),
        more_(hn::Set(floats, 1 + block.slack.relative)),
        query_lower_(hn::MulSub(less_, hn::Set(floats, block.query.square), absolute(block))),
        query_upper_(hn::MulAdd(more_, hn::Set(floats, block.query.square), absolute(block))) {}

  [[nodiscard]] HWY_INLINE Floats lower(std::size_t i) const {
    return bound(i, less_, query_lower_);
  }
  /// Writes both bounds for a run of rows.
  HWY_INLINE void store(std::size_t first, float* HWY_RESTRICT lower,
                        float* HWY_RESTRICT upper) const {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run_rows; i += lanes) {
      const auto least = bound(first + i, less_, query_lower_);
      const auto most = bound(first + i, more_, query_upper_);
      hn::Store(least, floats, lower + i);
      hn::Store(most, floats, upper + i);
    }
  }

 private:
  static HWY_INLINE Floats absolute(const Estimates& block) {
    return hn::Set(floats, block.slack.absolute);
  }

  [[nodiscard]] HWY_INLINE Floats bound(std::size_t i, Floats factor, Floats query) const {
    const auto product =
        hn::Mul(hn::Load(floats, block_.products + i), hn::Load(floats, block_.lengths + i));
    return hn::MulAdd(product, cross_,
                      hn::MulAdd(hn::Load(floats, block_.squares + i), factor, query));
  }

  Estimates block_;
  Floats cross_, less_, more_, query_lower_, query_upper_;
};

/// A bit for each lane that is not in `mask`.
HWY_INLINE std::uint64_t lanes_outside(hn::Mask<decltype(floats)> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(floats, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits ^ ((std::uint64_t{1} << lanes) - 1);
}

std::size_t filter_rows(const Estimates& estimates, float limit, Candidate* candidates) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Bounds bounds(estimates);
  const auto limits = hn::Set(floats, limit);
  const std::size_t rows = estimates.rows;
  std::size_t count = 0;
  for (std::size_t first = 0; first < rows; first += run_rows) {
    auto all_farther = hn::Gt(bounds.lower(first), limits);
    HWY_UNROLL(8)
    for (std::size_t i = lanes; i < run_rows; i += lanes)
      all_farther = hn::And(all_farther, hn::Gt(bounds.lower(first + i), limits));
    if (HWY_LIKELY(hn::AllTrue(floats, all_farther))) continue;

    HWY_ALIGN float lower[run_rows];
    HWY_ALIGN float upper[run_rows];
    bounds.store(first, lower, upper);
    std::uint64_t open = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run_rows; i += lanes)
      open |= lanes_outside(hn::Gt(hn::Load(floats, lower + i), limits)) << i;
    for (; open != 0; open &= open - 1) {
      const std::size_t i = std::countr_zero(open);
      if (first + i >= rows) break;
      const auto row = static_cast<std::uint32_t>(estimates.first_row + first + i);
      candidates[count++] = std::isnan(lower[i]) ? Candidate{-infinity, infinity, row}
                                                 : Candidate{lower[i], upper[i], row};
    }
  }
  return count;
}

std::size_t count_nearer(const Estimates& estimates, std::span<const float> limits,
                         std::uint32_t* counts, OpenPair* open_pairs) {
  const Bounds bounds(estimates);
  const std::size_t rows = estimates.rows;
  HWY_ALIGN float lower[filter_block];
  HWY_ALIGN float upper[filter_block];
  for (std::size_t first = 0; first < rows; first += run_rows)
    bounds.store(first, lower + first, upper + first);

  std::size_t count = 0;
  for (std::uint32_t l = 0; l < limits.size(); ++l) {
    const auto limit = hn::Set(floats, limits[l]);
    const auto nearer = [&](std::size_t i)
                            HWY_ATTR { return hn::Lt(hn::Load(floats, upper + i), limit); };
    const auto farther = [&](std::size_t i)
                             HWY_ATTR { return hn::Gt(hn::Load(floats, lower + i), limit); };
    const auto as_ints = [&](auto mask)
                             HWY_ATTR { return hn::BitCast(ints, hn::VecFromMask(floats, mask)); };

    // A true comparison is −1 as an integer, so `nearer_sum` and `farther_sum` count downwards.
    auto nearer_rows = hn::Zero(ints);
    std::uint32_t open_runs = 0;  // a bit for each run with an undecided row, to avoid a branch
    for (std::size_t run = 0; run * run_rows < rows; ++run) {
      auto nearer_sum = hn::Zero(ints);
      auto farther_sum = hn::Zero(ints);
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < run_rows; i += lanes) {
        nearer_sum = hn::Add(nearer_sum, as_ints(nearer(run * run_rows + i)));
        farther_sum = hn::Add(farther_sum, as_ints(farther(run * run_rows + i)));
      }
      nearer_rows = hn::Sub(nearer_rows, nearer_sum);
      const auto all = hn::Set(ints, -static_cast<std::int32_t>(run_rows / lanes));
      const bool decided = hn::AllTrue(ints, hn::Eq(hn::Add(nearer_sum, farther_sum), all));
      open_runs |= static_cast<std::uint32_t>(!decided) << run;
    }
    counts[l] += hn::GetLane(hn::SumOfLanes(ints, nearer_rows));

    for (; open_runs != 0; open_runs &= open_runs - 1) {
      const std::size_t first = std::countr_zero(open_runs) * run_rows;
      std::uint64_t open = 0;
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < run_rows; i += lanes)
        open |= lanes_outside(hn::Or(nearer(first + i), farther(first + i))) << i;
      for (; open != 0; open &= open - 1) {
        const std::size_t row = first + std::countr_zero(open);
        if (row < rows)
          open_pairs[count++] = {l, static_cast<std::uint32_t>(estimates.first_row + row)};
      }
    }
  }
  return count;
}

void exact_distances(Metric metric, const float* query, Rows rows, double* distances) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    distances[i] = exact_distance(metric, query, rows[i], rows.dimensions);
  }
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(quantize_point);
HWY_EXPORT(filter_rows);
HWY_EXPORT(count_nearer);
HWY_EXPORT(exact_distances);

QuantizedPoint quantize_point(const float* vector, Metric metric, std::span<const float> centre,
                              std::span<double> scratch, std::int16_t* direction) {
  return HWY_DYNAMIC_DISPATCH(quantize_point)(vector, metric, centre, scratch, direction);
}

std::size_t filter_rows(const Estimates& estimates, float limit, Candidate* candidates) {
  return HWY_DYNAMIC_DISPATCH(filter_rows)(estimates, limit, candidates);
}

std::size_t count_nearer(const Estimates& estimates, std::span<const float> limits,
                         std::uint32_t* counts, OpenPair* open_pairs) {
  return HWY_DYNAMIC_DISPATCH(count_nearer)(estimates, limits, counts, open_pairs);
}

void exact_distances(Metric metric, const float* query, Rows rows, double* distances) {
  HWY_DYNAMIC_DISPATCH(exact_distances)(metric, query, rows, distances);
}

}  // namespace coverseek::cpu
#endif
