#pragma once

// The filters of backend/filter.hpp, as tiled matrix products. They never store a distance. Their
// output is one bit, a *mark*, for each pair of a query and a row. It is set if the pair is *open*:
// the error bounds cannot decide it, so kernels/rescore.hpp must compute its exact distance.

#include <cstddef>
#include <cstdint>

#include "kernels/directions.hpp"

namespace coverseek::gpu {

/// Queries and rows are padded to multiples of these.
inline constexpr std::size_t tile_queries = 64;
inline constexpr std::size_t tile_rows = 256;

/// The mark of row r is bit r mod 32 of word r / 32.
inline constexpr unsigned marks_per_word = 32;

template <class T>
struct Tile {
  Directions<const T> queries;
  Directions<const T> rows;
  FilterSlack slack{};
  DeviceMatrix<std::uint32_t> marks;  ///< a row for each query that is not padding
};

/// Marks every row that may be within the query's limit. Limits are `filter_distance`s.
void mark_near(const Stream& stream, const Tile<__half>& tile, DeviceSpan<const float> limits);

struct RadiusCounts {
  std::uint32_t certain;   ///< rows that the filter placed within the radius
  std::uint32_t rescored;  ///< marked rows that are within it, and not within the one before
};

/// Query q has the ascending radii from `starts[q]` up to `starts[q + 1]`.
struct Tally {
  DeviceSpan<const std::size_t> starts;
  DeviceSpan<const double> radii;
  DeviceSpan<const float> limits;  ///< the radii's `filter_distance`s
  DeviceSpan<RadiusCounts> counts;
};

/// Marks the rows that are too close to call for any of a query's radii, and counts the others.
void count_certain(const Stream& stream, const Tile<float>& tile, const Tally& tally);

}  // namespace coverseek::gpu
