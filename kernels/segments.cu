#include "backend/segments.hpp"
#include "kernels/segments.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// A warp for each point.
__global__ void unit_rows_kernel(Space space, DeviceMatrix<const float> vectors,
                                 DeviceMatrix<float> directions, DeviceSpan<PointSize> sizes) {
  const std::size_t point = warp_item();
  if (point >= vectors.rows()) return;
  const DeviceSpan<const float> x = vectors[point];

  double norm = 0;
  for (std::size_t i = lane(); i < x.size(); i += warp_size) norm += double{x[i]} * x[i];
  const double scale = point_scale(space.metric, warp_sum(norm));
  const auto coordinate = [&](std::size_t i) {
    return point_coordinate(x[i], scale, space.centre[i]);
  };
  double square = 0;
  for (std::size_t i = lane(); i < x.size(); i += warp_size)
    square += coordinate(i) * coordinate(i);
  square = warp_sum(square);
  if (lane() == 0) sizes[point] = point_size(square, scale);

  const double factor = square > 0 ? 1 / sqrt(square) : 0;
  for (std::size_t i = lane(); i < x.size(); i += warp_size)
    directions[point][i] = static_cast<float>(coordinate(i) * factor);
}

/// Whether a track with these bounds is certain not to be among the query's nearest.
__device__ __forceinline__ bool settles(const Shortlists& lists, std::size_t query,
                                        DistanceBounds bounds) {
  const std::size_t k = lists.best.columns();
  return lists.rows_seen >= k && bounds.lower > lists.best[query][k - 1].distance;
}

/// Whether the bounds lie on one side of each of the query's radii.
__device__ __forceinline__ bool settles(const Tally& tally, std::size_t query,
                                        DistanceBounds bounds) {
  const std::size_t first = tally.starts[query];
  const auto radii = tally.radii.slice(first, tally.starts[query + 1] - first);
  const std::size_t radius = lower_bound(radii, bounds.lower);
  return radius == radii.size() || radii[radius] >= bounds.upper;
}

__device__ __forceinline__ float largest_square(DeviceSpan<const PointSize> sizes) {
  float largest = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) largest = larger_square(largest, sizes[i].square);
  return largest;
}

/// A thread for each pair of a query and a track.
template <class Results>
__global__ void __launch_bounds__(usual_threads, 1)
    score_tracks_kernel(TrackPairs pairs, Results results, DeviceMatrix<double> distances) {
  const std::size_t query = thread_item() / distances.columns();
  const std::size_t track = thread_item() % distances.columns();
  if (query >= distances.rows()) return;
  const std::uint32_t row = pairs.queries.starts[query];
  const std::uint32_t column = pairs.tracks.starts[track];
  const SegmentPairs segments{pairs.reduction, pairs.queries.starts[query + 1] - row,
                              pairs.tracks.starts[track + 1] - column};

  const auto estimate = [&](std::uint32_t i, std::uint32_t j) {
    const PointSize a = pairs.queries.sizes[row + i];
    const PointSize b = pairs.tracks.sizes[column + j];
    const float cosine = pairs.cosines[row + i][column + j];
    return segment_estimate(pairs.metric,
                            fmaf(-2 * a.length, b.length * cosine, a.square + b.square));
  };
  TrackEstimate whole;
  if (pairs.cosines.rows() > 0) {
    whole = segments.reduce_estimates(estimate);
    const float squares = largest_square(pairs.queries.sizes.slice(row, segments.queries)) +
                          largest_square(pairs.tracks.sizes.slice(column, segments.segments));
    whole.error = segment_error(pairs.metric, pairs.slack, squares, whole.least);
    const DistanceBounds bounds = segments.bounds(whole);
    if (settles(results, query, bounds)) {
      distances[query][track] = bounds.lower;
      return;
    }
  }
  distances[query][track] = segments.distance(whole, estimate, [&](auto i, auto j) {
    return exact_distance(pairs.metric, pairs.queries.vectors[row + i].data(),
                          pairs.tracks.vectors[column + j].data(), pairs.tracks.vectors.columns());
  });
}

}  // namespace

void find_unit_rows(const Stream& stream, const Space& space, DeviceMatrix<const float> vectors,
                    DeviceMatrix<float> directions, DeviceSpan<PointSize> sizes) {
  launch(unit_rows_kernel, warp_each(vectors.rows()), stream, space, vectors, directions, sizes);
}

void score_tracks(const Stream& stream, const TrackPairs& pairs, const Shortlists& lists,
                  DeviceMatrix<double> distances) {
  launch(score_tracks_kernel<Shortlists>, thread_each(distances.rows() * distances.columns()),
         stream, pairs, lists, distances);
}

void score_tracks(const Stream& stream, const TrackPairs& pairs, const Tally& tally,
                  DeviceMatrix<double> distances) {
  launch(score_tracks_kernel<Tally>, thread_each(distances.rows() * distances.columns()), stream,
         pairs, tally, distances);
}

}  // namespace coverseek::gpu
