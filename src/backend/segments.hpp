#pragma once

// The distance between two tracks that have a vector for each of their segments, and the filter in
// front of it. All devices share this arithmetic.
//
// The filter of backend/filter.hpp gives an *estimate* of the distance between any two segments.
// Reducing the estimates bounds the tracks' distance, which settles most pairs of tracks. For the
// others, the estimates also tell which segments can be the nearest, and only those are rescored.

#include <cmath>
#include <cstddef>

#include "backend/filter.hpp"

namespace coverseek {

/// A sum that keeps its rounding errors (Knuth's two-sum), and adds them back at the end. It is the
/// true sum rounded once, unless the terms differ by many orders of magnitude. So two tracks tie if
/// they have the same segments in another order.
class CompensatedSum {
 public:
  COVERSEEK_PORTABLE void add(double term) {
    const double sum = sum_ + term;
    const double added = sum - sum_;
    lost_ += (sum_ - (sum - added)) + (term - added);
    sum_ = sum;
  }
  [[nodiscard]] COVERSEEK_PORTABLE double value() const { return sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

template <class Number>
COVERSEEK_PORTABLE Number lesser(Number a, Number b) {
  return b < a ? b : a;
}

/// The estimate of a distance, from that of the filter's D.
COVERSEEK_PORTABLE float segment_estimate(Metric metric, float squared) {
  const float positive = squared > 0 ? squared : 0;
  return metric == Metric::cosine ? positive / 2 : sqrtf(positive);
}

/// The larger of two `PointSize::square`s, or infinity if `square` was too large for float32.
COVERSEEK_PORTABLE float larger_square(float largest, float square) {
  if (square <= largest) return largest;
  return square > largest ? square : INFINITY;
}

/// What the estimates for the segments of two tracks come to.
struct TrackEstimate {
  float reduced = 0;
  float least = 0;
  float error = INFINITY;  ///< no estimate is farther than this from its segments' distance
};

/// Sets `TrackEstimate::error`. `squares` is the sum of each track's largest `PointSize::square`.
COVERSEEK_PORTABLE float segment_error(Metric metric, FilterSlack slack, float squares,
                                       float least) {
  // The error in D, with room for 16 more roundings: those of a square root, and those here.
  const float error = (slack.relative + 0x1p-19F) * squares + slack.absolute;
  if (metric == Metric::cosine) return 0.501F * error;
  // |√x − √y| is at most √|x − y|, and also at most |x − y| / √y.
  return 1.002F * (least * least > error ? error / least : sqrtf(error));
}

struct DistanceBounds {
  double lower;
  double upper;
};

/// A query of `queries` segments against a track of `segments`. The functions that its methods take
/// are called with the number of one of the query's segments, and then of one of the track's.
struct SegmentPairs {
  Reduction reduction;
  std::uint32_t queries;
  std::uint32_t segments;

  /// How many distances the reduction takes the mean of.
  [[nodiscard]] COVERSEEK_PORTABLE std::uint32_t terms() const {
    if (reduction == Reduction::min) return 1;
    return reduction == Reduction::meanmin ? queries : queries * segments;
  }

  /// Leaves the error to the caller.
  template <class Estimate>
  [[nodiscard]] COVERSEEK_PORTABLE TrackEstimate reduce_estimates(const Estimate& estimate) const {
    float least = INFINITY;
    float total = 0;
    for (std::uint32_t i = 0; i < queries; ++i) {
      const float nearest = least_estimate(estimate, i);
      least = lesser(least, nearest);
      float sum = reduction == Reduction::mean ? 0 : nearest;
      for (std::uint32_t j = 0; reduction == Reduction::mean && j < segments; ++j)
        sum += estimate(i, j);
      total += sum;
    }
    return {reduction == Reduction::min ? least : total / static_cast<float>(terms()), least};
  }

  /// No reduction moves by more than its terms do. A float32 sum, taken along one track and then
  /// along the other, also rounds once for each segment. Neither bound is NaN.
  [[nodiscard]] COVERSEEK_PORTABLE DistanceBounds bounds(const TrackEstimate& estimate) const {
    const double margin = estimate.error + 0x1p-23 * (queries + segments + 2) * estimate.reduced;
    if (margin < INFINITY) return {estimate.reduced - margin, estimate.reduced + margin};
    return {-INFINITY, INFINITY};
  }

  /// Whether `distance` skips the segments that are certain not to be the nearest.
  [[nodiscard]] COVERSEEK_PORTABLE bool prunes(const TrackEstimate& whole) const {
    return reduction != Reduction::mean && whole.error < INFINITY;
  }

  /// The definition of the tracks' distance. `exact` gives `exact_distance`, and is called for one
  /// of the query's segments after the other.
  template <class Estimate, class Exact>
  [[nodiscard]] COVERSEEK_PORTABLE double distance(const TrackEstimate& whole,
                                                   const Estimate& estimate,
                                                   const Exact& exact) const {
    CompensatedSum sum;
    double nearest = INFINITY;
    float least = whole.least;
    for (std::uint32_t i = 0; i < queries; ++i) {
      if (reduction == Reduction::meanmin) {
        nearest = INFINITY;
        if (prunes(whole)) least = least_estimate(estimate, i);
      }
      for (std::uint32_t j = 0; j < segments; ++j) {
        if (prunes(whole) && estimate(i, j) > least + 2 * whole.error) continue;
        const double between = exact(i, j);
        nearest = lesser(nearest, between);
        if (reduction == Reduction::mean) sum.add(between);
      }
      if (reduction == Reduction::meanmin) sum.add(nearest);
    }
    return reduction == Reduction::min ? nearest : sum.value() / terms();
  }

 private:
  template <class Estimate>
  [[nodiscard]] COVERSEEK_PORTABLE float least_estimate(const Estimate& estimate,
                                                        std::uint32_t i) const {
    float least = INFINITY;
    for (std::uint32_t j = 0; j < segments; ++j) least = lesser(least, estimate(i, j));
    return least;
  }
};

}  // namespace coverseek
