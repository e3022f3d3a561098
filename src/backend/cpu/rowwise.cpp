#include <cmath>

#include "backend/cpu/embedding.hpp"
#include "backend/cpu/multiply.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/rowwise.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

HWY_INLINE float sum_of(Floats values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

/// log(1 + x) for x ≥ 0, faster than Highway's. With 1 + x = 2ᵉ·(1 + f) and s = f / (2 + f), it is
/// e·log 2 + 2·atanh s, and |s| < 0.172 lets four terms of that series reach 1e-7.
HWY_INLINE Floats log_one_plus(Floats x) {
  const auto number = [](float value) HWY_ATTR { return hn::Set(floats, value); };
  const auto one = hn::BitCast(ints, number(1));
  const auto raised = hn::BitCast(ints, hn::MulAdd(x, number(M_SQRT2), number(M_SQRT2)));
  const auto e = hn::And(hn::Sub(raised, one), hn::Set(ints, 0x7f800000));  // e, times 2²³
  const auto down = hn::BitCast(floats, hn::Sub(one, e));
  const auto f = hn::MulAdd(x, down, hn::Sub(down, number(1)));
  const auto s = hn::Div(f, hn::Add(f, number(2)));
  const auto square = hn::Mul(s, s);
  auto series = hn::MulAdd(square, number(2.0F / 7), number(2.0F / 5));
  series = hn::MulAdd(square, hn::MulAdd(square, series, number(2.0F / 3)), number(2));
  return hn::MulAdd(hn::ConvertTo(floats, e), number(M_LN2 * 0x1p-23), hn::Mul(s, series));
}

void normalize(Grid<float>& rows, const Grid<float>& weights, float gain) {
  const std::size_t columns = rows.columns();
  const float* weight = weights[0];
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    float* row = rows[r];
    auto energy = hn::Zero(floats);
    for (std::size_t i = 0; i < columns; i += lanes) {
      const auto x = hn::Load(floats, row + i);
      energy = hn::MulAdd(hn::Mul(x, hn::Load(floats, weight + i)), x, energy);
    }
    const float norm = std::sqrt(sum_of(energy));
    if (norm == 0) continue;

    const auto scale = hn::Set(floats, (gain > 0 ? gain : 1) / norm);
    for (std::size_t i = 0; i < columns; i += lanes) {
      const auto x = hn::Mul(hn::Load(floats, row + i), scale);
      hn::Store(gain > 0 ? hn::CopySignToAbs(log_one_plus(hn::Abs(x)), x) : x, floats, row + i);
    }
  }
}

void quantize(const Grid<float>& rows, const Grid<float>& mean, Grid<std::int16_t>& directions,
              std::span<float> lengths) {
  const hn::Rebind<std::int16_t, decltype(floats)> narrow;
  const std::size_t columns = rows.columns();
  const float* centre = mean[0];
  directions.reshape(rows.rows(), columns);
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    const float* row = rows[r];
    auto energy = hn::Zero(floats);
    for (std::size_t i = 0; i < columns; i += lanes) {
      const auto x = hn::Sub(hn::Load(floats, row + i), hn::Load(floats, centre + i));
      energy = hn::MulAdd(x, x, energy);
    }
    lengths[r] = std::sqrt(sum_of(energy));

    const auto scale = hn::Set(floats, lengths[r] > 0 ? int16_unit / lengths[r] : 0);
    std::int16_t* direction = directions[r];
    for (std::size_t i = 0; i < columns; i += lanes) {
      const auto x = hn::Sub(hn::Load(floats, row + i), hn::Load(floats, centre + i));
      hn::Store(hn::DemoteTo(narrow, hn::NearestInt(hn::Mul(x, scale))), narrow, direction + i);
    }
  }
}

void shrink(Grid<float>& products, const float* row_scales, const float* column_scales, float knee,
            std::span<float> energies) {
  const auto above = hn::Set(floats, knee);
  const auto below = hn::Set(floats, -knee);
  for (std::size_t r = 0; r < products.rows(); ++r) {
    float* row = products[r];
    const auto row_scale = hn::Set(floats, row_scales[r]);
    auto energy = hn::Zero(floats);
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < column_block; i += lanes) {
      const auto scale = hn::Mul(row_scale, hn::Load(floats, column_scales + i));
      const auto x = hn::Mul(hn::Load(floats, row + i), scale);
      const auto shrunk = hn::Sub(x, hn::Min(hn::Max(x, below), above));
      hn::Store(shrunk, floats, row + i);
      energy = hn::MulAdd(shrunk, shrunk, energy);
    }
    energies[r] += sum_of(energy);
  }
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(normalize);
HWY_EXPORT(quantize);
HWY_EXPORT(shrink);

void normalize(Grid<float>& rows, const Grid<float>& weights, float gain) {
  HWY_DYNAMIC_DISPATCH(normalize)(rows, weights, gain);
}

void quantize(const Grid<float>& rows, const Grid<float>& mean, Grid<std::int16_t>& directions,
              std::span<float> lengths) {
  HWY_DYNAMIC_DISPATCH(quantize)(rows, mean, directions, lengths);
}

void shrink(Grid<float>& products, const float* row_scales, const float* column_scales, float knee,
            std::span<float> energies) {
  HWY_DYNAMIC_DISPATCH(shrink)(products, row_scales, column_scales, knee, energies);
}

}  // namespace coverseek::cpu
#endif
