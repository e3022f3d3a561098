#include "backend/cpu/multiply.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/multiply.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

// A tile is `tile_rows` × `tile_vectors` SIMD registers of sums: 10 of the 16 that AVX2 has, or 20
// of AVX-512's 32. Using 12 of 16 is slower.
constexpr std::size_t tile_vectors = lanes == 16 ? 4 : 2;

HWY_INLINE Floats broadcast(const float* word) { return hn::Set(floats, *word); }

HWY_INLINE Shorts broadcast(const std::int16_t* word) {
  float pair = 0;  // as a float, because only that broadcast is a plain load on every processor
  std::memcpy(&pair, word, sizeof pair);
  return hn::BitCast(shorts, hn::Set(floats, pair));
}

HWY_INLINE Floats accumulate(Floats a, Floats b, Floats sum) { return hn::MulAdd(a, b, sum); }

HWY_INLINE Floats to_floats(Floats sum) { return sum; }
HWY_INLINE Floats to_floats(Ints sum) { return hn::ConvertTo(floats, sum); }

template <std::size_t rows, std::size_t vectors, class T>
HWY_NOINLINE void multiply_tile(const T* left, std::size_t left_stride, const Panels<T>& right,
                                std::size_t column, float* out, std::size_t out_stride) {
  using Sums = std::conditional_t<std::is_same_v<T, float>, Floats, Ints>;
  const hn::ScalableTag<T> d;
  const T* panels[vectors];
  Sums sums[rows][vectors];
  HWY_UNROLL(4)
  for (std::size_t j = 0; j < vectors; ++j) {
    panels[j] = lanes == Panels<T>::width ? right.at(column + j * lanes)
                                          : right.at(column) + j * hn::Lanes(d);
    HWY_UNROLL(5)
    for (std::size_t i = 0; i < rows; ++i) sums[i][j] = hn::Zero(hn::DFromV<Sums>());
  }

  const std::size_t depth = right.words() * Panels<T>::per_word;
  for (std::size_t k = 0; k < depth; k += Panels<T>::per_word) {
    hn::Vec<decltype(d)> b[vectors];
    HWY_UNROLL(4)
    for (std::size_t j = 0; j < vectors; ++j) {
      b[j] = hn::Load(d, panels[j] + k * Panels<T>::width);
    }
    HWY_UNROLL(5)
    for (std::size_t i = 0; i < rows; ++i) {
      const auto a = broadcast(left + i * left_stride + k);
      HWY_UNROLL(4)
      for (std::size_t j = 0; j < vectors; ++j) sums[i][j] = accumulate(a, b[j], sums[i][j]);
    }
  }

  HWY_UNROLL(5)
  for (std::size_t i = 0; i < rows; ++i) {
    HWY_UNROLL(4)
    for (std::size_t j = 0; j < vectors; ++j) {
      hn::Store(to_floats(sums[i][j]), floats, out + i * out_stride + j * lanes);
    }
  }
}

/// The rows from `top` up to `end` of a strip of the output, which starts at column `j`. The
/// recursion picks a narrower tile for the last strip.
template <class T, std::size_t vectors = tile_vectors>
HWY_INLINE void multiply_strip(LeftRows<T> left, const Panels<T>& right, std::size_t first_column,
                               Grid<float>& out, std::size_t top, std::size_t end, std::size_t j) {
  if constexpr (vectors * lanes > Panels<T>::width) {
    if (out.columns() - j < vectors * lanes)
      return multiply_strip<T, vectors - 1>(left, right, first_column, out, top, end, j);
  }
  std::size_t i = top;
  for (; i + tile_rows <= end; i += tile_rows) {
    multiply_tile<tile_rows, vectors>(left[i], left.stride, right, first_column + j, out[i] + j,
                                      out.stride());
  }
  for (; i < end; ++i)
    multiply_tile<1, vectors>(left[i], 0, right, first_column + j, out[i] + j, 0);
}

template <class T>
void multiply_tiles(LeftRows<T> left, const Panels<T>& right, std::size_t first_column,
                    Grid<float>& out) {
  // A panel stays in the L1 cache while a band of left rows, which stays in L2, streams past it.
  constexpr std::size_t band = 24 * tile_rows;
  for (std::size_t top = 0; top < out.rows(); top += band) {
    for (std::size_t j = 0; j < out.columns(); j += tile_vectors * lanes)
      multiply_strip(left, right, first_column, out, top, std::min(top + band, out.rows()), j);
  }
}

// Highway cannot export a template.
constexpr auto& multiply_floats = multiply_tiles<float>;
constexpr auto& multiply_shorts = multiply_tiles<std::int16_t>;

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_shorts);
HWY_EXPORT(target_name);

void multiply(LeftRows<float> left, const Panels<float>& right, std::size_t first_column,
              Grid<float>& out) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(left, right, first_column, out);
}

void multiply(LeftRows<std::int16_t> left, const Panels<std::int16_t>& right,
              std::size_t first_column, Grid<float>& out) {
  HWY_DYNAMIC_DISPATCH(multiply_shorts)(left, right, first_column, out);
}

const char* simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace coverseek::cpu
#endif
