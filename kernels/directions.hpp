#pragma once

// The directions (unit vectors) and sizes of the points that backend/filter.hpp defines, laid out
// for the filter kernels: in float16 for tensor cores, and in float32.

#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>
#include <type_traits>

#include "backend/filter.hpp"
#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// Values lie in blocks of `group` points × `step` coordinates. A group's blocks are consecutive.
template <class T>
struct Layout;

/// A block is 4 × 32 pieces of 16 bytes, ready for tensor cores. Piece (i, lane) is that lane's
/// operand `a` in tensor_core.cuh, whose rows g and g + 8 hold points 8g + 2i and 8g + 2i + 1.
template <>
struct Layout<__half> {
  static constexpr std::size_t group = 64;
  static constexpr std::size_t step = 16;
  /// Directions are scaled to this length, so that few of their values are subnormal.
  static constexpr float length = 1024;

  COVERSEEK_PORTABLE static std::size_t place(std::size_t point, std::size_t coordinate) {
    const std::size_t lane = point / 8 * 4 + coordinate % 8 / 2;
    const std::size_t piece = point % 8 / 2 * 32 + lane;
    const std::size_t word = coordinate / 8 * 2 + point % 2;
    return piece * 8 + word * 2 + coordinate % 2;
  }
};

/// A block is stored coordinate by coordinate, so that one load reads several points.
template <>
struct Layout<float> {
  static constexpr std::size_t group = 64;
  static constexpr std::size_t step = 8;
  static constexpr float length = 1;

  COVERSEEK_PORTABLE static std::size_t place(std::size_t point, std::size_t coordinate) {
    return coordinate * group + point;
  }
};

template <class T>
std::size_t direction_depth(std::size_t dimensions) {
  return round_up(dimensions, Layout<T>::step);
}

/// Bounds the error in the cosine between two directions. If rounding moves each by at most e,
/// their exact product is off by at most 2e + e². Each addition then rounds a partial sum of at
/// most (1 + e)². The factor 1.01 covers second-order errors, for up to 16,384 terms.
template <class T>
double cosine_tolerance(std::size_t dimensions) {
  const auto terms = static_cast<double>(direction_depth<T>(dimensions));
  // Float16: two roundings, and at most 2⁻¹⁴ / 1024 in each value even if subnormals were flushed.
  // Tensor cores truncate as they add, which costs one unit in the last place; we allow two.
  constexpr bool half = std::is_same_v<T, __half>;
  const double e = half ? 0x1p-11 + 0x1p-23 + std::sqrt(terms) * 0x1p-24 : 0x1p-23;
  const double addition = half ? 0x1p-22 : 0x1p-24;
  return 2 * e + e * e + 1.01 * terms * addition * (1 + e) * (1 + e);
}

/// Points, padded to whole groups. A padding point has a size of NaN, so no filter counts it.
template <class T>
struct Directions {
  using Shape = Layout<std::remove_const_t<T>>;

  DeviceSpan<T> values;
  DeviceSpan<std::conditional_t<std::is_const_v<T>, const PointSize, PointSize>> sizes;
  std::size_t depth = 0;  ///< coordinates, with zeros up to a whole step

  /// The block that starts at a multiple of `group` and a multiple of `step`.
  [[nodiscard]] COVERSEEK_PORTABLE DeviceSpan<T> block(std::size_t point,
                                                       std::size_t coordinate) const {
    return values.slice(point * depth + coordinate * Shape::group, Shape::group * Shape::step);
  }

  [[nodiscard]] Directions slice(std::size_t first, std::size_t count) const {
    return {values.slice(first * depth, count * depth), sizes.slice(first, count), depth};
  }
};

/// What turns a vector into its point.
struct Space {
  Metric metric = Metric::euclidean;
  DeviceSpan<const float> centre;
};

void find_directions(const Stream& stream, const Space& space, DeviceMatrix<const float> vectors,
                     const Directions<__half>& directions);
void find_directions(const Stream& stream, const Space& space, DeviceMatrix<const float> vectors,
                     const Directions<float>& directions);

}  // namespace coverseek::gpu
