#pragma once

// The cheap pass in front of `exact_distance`, for the Euclidean and cosine metrics. It only
// bounds a distance; whatever the bounds leave open is rescored.
//
// Both metrics are monotonic in D, the squared Euclidean distance between two *points*. A vector's
// point is the vector (scaled to unit length, for cosine) less a centre that all share, so that a
// common offset costs no precision. Write a point as length × direction. Then
//
//     D = S − 2·length(a)·length(b)·c,    S = square(a) + square(b),
//
// where c is the cosine between the directions. A back end computes c in low precision, and proves
// a `tolerance` on its absolute error. As 2·length(a)·length(b) ≤ S, the error in D is at most
// tolerance·S, and as D ≤ 2·S, each float32 rounding on the way adds at most 2⁻²³·S.

#include <cmath>
#include <cstddef>
#include <vector>

#include "backend/distance.hpp"
#include "backend/rows.hpp"
#include "base/portable.hpp"

namespace coverseek {

/// A centre for the points of `rows`: the median of a sample, so that no outlier moves it.
std::vector<float> filter_centre(Rows rows, Metric metric);

/// The factor from a vector to its point, before centring; 0 for a zero vector by cosine.
COVERSEEK_PORTABLE double point_scale(Metric metric, double squared_norm) {
  if (metric != Metric::cosine) return 1;
  return squared_norm > 0 ? 1 / sqrt(squared_norm) : 0;
}

COVERSEEK_PORTABLE double point_coordinate(float value, double scale, float centre) {
  return value * scale - centre;
}

struct PointSize {
  float length;
  float square;
};

/// `squared_length` is the float64 sum of a point's squared coordinates, and `scale` its factor.
COVERSEEK_PORTABLE PointSize point_size(double squared_length, double scale) {
  // Too large for float32: NaN fails every comparison, which leaves the pair open.
  if (squared_length > 1e36) return {NAN, NAN};
  // A zero vector is at cosine distance 1 (D = 2) from everything, as if it were a unit vector
  // along an axis of its own.
  return {static_cast<float>(sqrt(squared_length)),
          static_cast<float>(squared_length + (scale == 0 ? 1 : 0))};
}

/// Converts an exact distance to D, the quantity that the filter bounds.
COVERSEEK_PORTABLE float filter_distance(Metric metric, double distance) {
  const double squared = metric == Metric::cosine ? 2 * distance : distance * distance;
  return squared > 1e38 ? INFINITY : static_cast<float>(squared);
}

/// An estimate of D, in float32, is within `relative`·S + `absolute` of `filter_distance`,
/// strictly. So a pair is certainly farther than a distance if the lower bound is greater, and
/// certainly nearer if the upper bound is less. NaN decides neither.
struct FilterSlack {
  float relative;
  float absolute;
};

inline FilterSlack filter_slack(Metric metric, std::size_t dimensions, double tolerance) {
  // 2⁻¹⁹ is room for 16 roundings. The float64 error of a cosine distance does not shrink with the
  // points; for the Euclidean one, only underflow is left to cover.
  const double absolute =
      metric == Metric::cosine ? static_cast<double>(dimensions + 16) * 0x1p-49 : 1e-35;
  return {static_cast<float>(tolerance + 0x1p-19), static_cast<float>(absolute)};
}

}  // namespace coverseek
