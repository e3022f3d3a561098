// Medians without sorting. A column's values are rounded to 16-bit keys that span a known range,
// and each SIMD lane finds the middle key of one column bit by bit. That takes 16 counting passes
// for any data, with no branch or shuffle. The result is a far narrower range around the median, on
// which `Precision::fine` repeats the search.

#include <limits>

#include "backend/cpu/embedding.hpp"
#include "coverseek/limits.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/pool.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

constexpr std::size_t unrolled = 8;
constexpr std::int16_t least_key = std::numeric_limits<std::int16_t>::min();
constexpr std::int16_t greatest_key = std::numeric_limits<std::int16_t>::max();

/// One SIMD vector of adjacent columns. Indexing it gives a row, times that row's factor.
struct Columns {
  const Grid<float>& windows;
  const float* factors;
  std::size_t first;

  HWY_INLINE Floats operator[](std::size_t row) const {
    return hn::Mul(hn::Load(floats, windows[row] + first), hn::Set(floats, factors[row]));
  }
};

/// In each lane, the key that would be at `rank` if the `count` keys were sorted. The keys are
/// padded with `greatest_key` to a multiple of `unrolled`.
HWY_INLINE Shorts select(const std::int16_t* keys, std::size_t count, std::size_t rank) {
  static_assert(limits::beats / 2 < greatest_key, "keys below a pivot, less the rank, must fit");
  auto found = hn::Set(shorts, least_key);
  for (int bit = 15; bit >= 0; --bit) {
    const auto pivot = hn::Xor(found, hn::Set(shorts, static_cast<std::int16_t>(1 << bit)));
    // Ends as the rank less the number of keys below the pivot, as a true comparison is −1.
    auto room = hn::Set(shorts, static_cast<std::int16_t>(rank));
    for (const std::int16_t* key = keys; key < keys + count * short_lanes;
         key += unrolled * short_lanes) {
      const auto below = [&](std::size_t i) HWY_ATTR {
        return hn::VecFromMask(shorts, hn::Lt(hn::Load(shorts, key + i * short_lanes), pivot));
      };
      auto sum = below(0);
      HWY_UNROLL(8)
      for (std::size_t i = 1; i < unrolled; ++i) sum = hn::Add(sum, below(i));
      room = hn::Add(room, sum);
    }
    found = hn::IfThenElse(hn::Lt(room, hn::Zero(shorts)), found, pivot);
  }
  return found;
}

/// The upper of the two middle keys, given the lower. It is the next greater key, unless fewer than
/// half of the keys are greater: then the two are equal.
HWY_INLINE Shorts upper_middle(const std::int16_t* keys, std::size_t count, Shorts lower) {
  if (count % 2 == 1) return lower;
  const auto greatest = hn::Set(shorts, greatest_key);
  auto next = greatest;
  auto lacking = hn::Set(shorts, static_cast<std::int16_t>(count / 2));
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = hn::Load(shorts, keys + i * short_lanes);
    const auto greater = hn::Gt(key, lower);
    next = hn::Min(next, hn::IfThenElse(greater, key, greatest));
    lacking = hn::Add(lacking, hn::VecFromMask(shorts, greater));
  }
  return hn::IfThenElse(hn::Gt(lacking, hn::Zero(shorts)), lower, next);
}

/// Each column's largest magnitude, kept above 0. It goes row by row, the quickest order in which
/// to bring the grid into the cache.
HWY_INLINE void find_tops(const Grid<float>& windows, const float* factors, float* tops) {
  const std::size_t width = round_up(windows.columns(), row_padding);
  std::fill_n(tops, width, 1e-25F);
  for (std::size_t i = 0; i < windows.rows(); ++i) {
    const float* row = windows[i];
    const auto factor = hn::Set(floats, factors[i]);
    for (std::size_t first = 0; first < width; first += row_padding) {
      HWY_UNROLL(4)
      for (std::size_t j = 0; j < row_padding; j += lanes) {
        const auto size = hn::Abs(hn::Mul(hn::Load(floats, row + first + j), factor));
        hn::StoreU(hn::Max(hn::LoadU(floats, tops + first + j), size), floats, tops + first + j);
      }
    }
  }
}

/// The two middle values of each column lie within `reach` of `centre`.
struct Range {
  Floats centre;
  Floats reach;
};

/// Narrows the ranges of two vectors of columns, whose keys are interleaved in one int16 vector.
/// The first ranges are centred on zero and hold every value, so they need no shift or clamp.
template <bool is_first>
HWY_INLINE void narrow(const Columns& even, std::int16_t* keys, Range (&ranges)[2]) {
  const Columns odd{even.windows, even.factors, even.first + lanes};
  const std::size_t count = even.windows.rows();
  const auto most = hn::Set(floats, greatest_key);
  const Floats scales[] = {hn::Div(most, ranges[0].reach), hn::Div(most, ranges[1].reach)};
  const auto key_of = [&](Floats x, std::size_t v) HWY_ATTR {
    const auto& [centre, reach] = ranges[v];
    if constexpr (!is_first) x = hn::Clamp(hn::Sub(x, centre), hn::Neg(reach), reach);
    // Adding this rounds a float to a whole number, and leaves that in its low bits.
    return hn::BitCast(ints, hn::MulAdd(x, scales[v], hn::Set(floats, 0x1.8p23F)));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const auto high = hn::BitCast(shorts, hn::ShiftLeft<16>(key_of(odd[i], 1)));
    hn::Store(hn::OddEven(high, hn::BitCast(shorts, key_of(even[i], 0))), shorts,
              keys + i * short_lanes);
  }
  for (std::size_t i = count; i % unrolled != 0; ++i)
    hn::Store(hn::Set(shorts, greatest_key), shorts, keys + i * short_lanes);

  const auto lower = select(keys, count, (count - 1) / 2);
  const auto upper = upper_middle(keys, count, lower);
  for (std::size_t v = 0; v < 2; ++v) {
    const auto widened = [&](Shorts middle) HWY_ATTR {
      const auto both = hn::BitCast(ints, middle);
      return hn::ConvertTo(floats, hn::ShiftRight<16>(v == 0 ? hn::ShiftLeft<16>(both) : both));
    };
    const auto half_step = hn::Div(hn::Set(floats, 0.5F), scales[v]);
    const auto gap = hn::Add(hn::Sub(widened(upper), widened(lower)), hn::Set(floats, 2));
    ranges[v] = {hn::MulAdd(hn::Add(widened(lower), widened(upper)), half_step, ranges[v].centre),
                 hn::Mul(gap, half_step)};
  }
}

/// `pooled` holds the largest magnitudes of two vectors of columns, and receives their medians.
HWY_INLINE void medians(const Columns& columns, Precision precision, std::int16_t* keys,
                        float* pooled) {
  Range ranges[] = {{hn::Zero(floats), hn::LoadU(floats, pooled)},
                    {hn::Zero(floats), hn::LoadU(floats, pooled + lanes)}};
  narrow<true>(columns, keys, ranges);
  if (precision == Precision::fine) narrow<false>(columns, keys, ranges);
  hn::StoreU(ranges[0].centre, floats, pooled);
  hn::StoreU(ranges[1].centre, floats, pooled + lanes);
}

HWY_INLINE Floats means(const Columns& columns) {
  constexpr std::size_t run = 64;  // partial sums keep a long track's total precise
  const std::size_t count = columns.windows.rows();
  auto total = hn::Zero(floats);
  for (std::size_t first = 0; first < count; first += run) {
    auto sum = hn::Zero(floats);
    for (std::size_t i = first; i < std::min(first + run, count); ++i)
      sum = hn::Add(sum, columns[i]);
    total = hn::Add(total, sum);
  }
  return hn::Div(total, hn::Set(floats, static_cast<float>(count)));
}

HWY_INLINE Floats maxima(const Columns& columns) {
  auto best = columns[0];
  for (std::size_t i = 1; i < columns.windows.rows(); ++i) best = hn::Max(best, columns[i]);
  return best;
}

void pool_columns(const Grid<float>& windows, std::span<const float> factors, Pool pool,
                  Precision precision, Grid<std::int16_t>& keys, float* pooled) {
  if (pool == Pool::median) {
    find_tops(windows, factors.data(), pooled);
    keys.reshape(1, round_up(windows.rows(), unrolled) * short_lanes);
    for (std::size_t j = 0; j < windows.columns(); j += short_lanes)
      medians({windows, factors.data(), j}, precision, keys[0], pooled + j);
    return;
  }
  for (std::size_t j = 0; j < windows.columns(); j += lanes) {
    const Columns columns{windows, factors.data(), j};
    hn::StoreU(pool == Pool::mean ? means(columns) : maxima(columns), floats, pooled + j);
  }
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(pool_columns);

void pool_columns(const Grid<float>& windows, std::span<const float> factors, Pool pool,
                  Precision precision, Grid<std::int16_t>& keys, float* pooled) {
  HWY_DYNAMIC_DISPATCH(pool_columns)(windows, factors, pool, precision, keys, pooled);
}

}  // namespace coverseek::cpu
#endif
