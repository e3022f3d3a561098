#pragma once

// The inner loops of a search among tracks with several segments: see backend/segments.hpp.

#include <span>

#include "backend/cpu/grid.hpp"
#include "backend/segments.hpp"

namespace coverseek::cpu {

/// The `QuantizedPoint::length` and `square` of consecutive segments.
struct SegmentSizes {
  const float* lengths;
  const float* squares;
};

/// Some rows of `tile`, from `first` on, hold the int16 products of one track's segments with those
/// of the columns. Turns them into estimates, and writes each column's least and its sum. Arrays
/// with a value for each column are padded as the tile's rows are.
void estimate_segments(Metric metric, Grid<float>& tile, std::size_t first, std::size_t count,
                       SegmentSizes track, SegmentSizes columns, float* least, float* sums);

/// The estimates for a query's segments and a track's, somewhere in a tile.
struct SegmentEstimates {
  const float* first = nullptr;
  std::size_t query_step = 0;
  std::size_t track_step = 0;

  float operator()(std::size_t i, std::size_t j) const {
    return first[i * query_step + j * track_step];
  }
};

/// `SegmentPairs::distance`.
double rescore_segments(Metric metric, Reduction reduction, MatrixView<const float> query,
                        MatrixView<const float> track, const TrackEstimate& whole,
                        SegmentEstimates estimates);

}  // namespace coverseek::cpu
