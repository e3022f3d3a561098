#pragma once

// The distances between tracks with several segments, by the arithmetic of backend/segments.hpp.

#include <cstddef>
#include <cstdint>

#include "kernels/rescore.hpp"

namespace coverseek::gpu {

/// The points of backend/filter.hpp in float32, a row each, as cuBLAS takes them.
void find_unit_rows(const Stream& stream, const Space& space, DeviceMatrix<const float> vectors,
                    DeviceMatrix<float> directions, DeviceSpan<PointSize> sizes);

/// Track t has the segments from `starts[t]` up to `starts[t + 1]`.
struct DeviceTracks {
  DeviceSpan<const std::uint32_t> starts;
  DeviceMatrix<const float> vectors;
  DeviceMatrix<const float> directions;  ///< empty without a filter, and so are the sizes
  DeviceSpan<const PointSize> sizes;
};

struct TrackPairs {
  Metric metric = Metric::euclidean;
  Reduction reduction = Reduction::min;
  DeviceTracks queries;
  DeviceTracks tracks;
  /// Of the directions: the queries' segments × the tracks'. If empty, every pair is open.
  DeviceMatrix<const float> cosines;
  FilterSlack slack{};
};

// These write queries × tracks distances. Each is exact, or else a lower bound that will do just as
// well for `keep_nearest` with the same lists, or for `count_open` with the same tally.

void score_tracks(const Stream& stream, const TrackPairs& pairs, const Shortlists& lists,
                  DeviceMatrix<double> distances);
void score_tracks(const Stream& stream, const TrackPairs& pairs, const Tally& tally,
                  DeviceMatrix<double> distances);

}  // namespace coverseek::gpu
