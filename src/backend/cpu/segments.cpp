#include "backend/cpu/segments.hpp"

#include <vector>

#include "backend/devices.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/segments.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

void estimate_segments(Metric metric, Grid<float>& tile, std::size_t first, std::size_t count,
                       SegmentSizes track, SegmentSizes columns, float* least, float* sums) {
  for (std::size_t j = 0; j < tile.columns(); j += lanes) {
    const auto cross = hn::Mul(hn::Load(floats, columns.lengths + j), hn::Set(floats, -2));
    const auto squares = hn::Load(floats, columns.squares + j);
    auto nearest = hn::Set(floats, INFINITY);
    auto sum = hn::Zero(floats);
    for (std::size_t i = 0; i < count; ++i) {
      float* values = tile[first + i] + j;
      const auto product = hn::Mul(hn::Load(floats, values), hn::Set(floats, track.lengths[i]));
      const auto squared = hn::ZeroIfNegative(
          hn::MulAdd(product, cross, hn::Add(squares, hn::Set(floats, track.squares[i]))));
      const auto estimate =  // as `segment_estimate` has it
          metric == Metric::cosine ? hn::Mul(squared, hn::Set(floats, 0.5F)) : hn::Sqrt(squared);
      hn::Store(estimate, floats, values);
      nearest = hn::Min(nearest, estimate);
      sum = hn::Add(sum, estimate);
    }
    hn::Store(nearest, floats, least + j);
    hn::Store(sum, floats, sums + j);
  }
}

double rescore_segments(Metric metric, Reduction reduction, MatrixView<const float> query,
                        MatrixView<const float> track, const TrackEstimate& whole,
                        SegmentEstimates estimates) {
  const std::size_t size = query.columns();
  // The cosine metric needs each segment's squared norm. It is computed at its first use.
  thread_local std::vector<double> squares;
  if (metric == Metric::cosine) squares.assign(query.rows() + track.rows(), -1);
  const auto square = [size](const float* vector, double& known) HWY_ATTR {
    return known < 0 ? known = fixed_order_sum<Term::product>(vector, vector, size) : known;
  };
  const auto exact = [&](std::size_t i, std::size_t j) HWY_ATTR {
    const float *a = query[i].data(), *b = track[j].data();
    if (metric != Metric::cosine) return exact_distance(metric, a, b, size);
    return cosine_distance(fixed_order_sum<Term::product>(a, b, size), square(a, squares[i]),
                           square(b, squares[query.rows() + j]));
  };
  const SegmentPairs pairs{reduction, static_cast<std::uint32_t>(query.rows()),
                           static_cast<std::uint32_t>(track.rows())};
  return pairs.distance(whole, estimates, exact);
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(estimate_segments);
HWY_EXPORT(rescore_segments);

void estimate_segments(Metric metric, Grid<float>& tile, std::size_t first, std::size_t count,
                       SegmentSizes track, SegmentSizes columns, float* least, float* sums) {
  HWY_DYNAMIC_DISPATCH(estimate_segments)(metric, tile, first, count, track, columns, least, sums);
}

double rescore_segments(Metric metric, Reduction reduction, MatrixView<const float> query,
                        MatrixView<const float> track, const TrackEstimate& whole,
                        SegmentEstimates estimates) {
  return HWY_DYNAMIC_DISPATCH(rescore_segments)(metric, reduction, query, track, whole, estimates);
}

}  // namespace coverseek::cpu

double coverseek::track_distance(Metric metric, Reduction reduction, MatrixView<const float> query,
                                 MatrixView<const float> track) {
  return cpu::rescore_segments(metric, reduction, query, track, {}, {});
}
#endif
