#pragma once

#include <span>
#include <vector>

#include "backend/cpu/multiply.hpp"
#include "backend/cpu/segments.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

/// A copy of some tracks' segments for the filter: int16 directions, with their sizes.
struct QuantizedTracks {
  /// Without `workers`, this thread does it all.
  QuantizedTracks(Rows tracks, Metric metric, std::span<const float> centre,
                  const Workers* workers = nullptr);

  [[nodiscard]] std::size_t size() const { return largest_squares.size(); }
  [[nodiscard]] std::uint32_t segments(std::size_t track) const {
    return static_cast<std::uint32_t>(starts[track + 1] - starts[track]);
  }
  [[nodiscard]] SegmentSizes sizes_from(std::size_t segment) const {
    return {sizes[0] + segment, sizes[1] + segment};
  }

  std::vector<std::size_t> starts;  ///< as `segment_starts` gives them
  Grid<std::int16_t> directions;    ///< with rows of zeros after them, to complete a tile
  Grid<float> sizes;                ///< a row of lengths and a row of squares
  std::vector<float> largest_squares;
  float error = 0;  ///< the largest `QuantizedPoint::error`
};

/// The estimates between a block of queries and one band of tracks after another. A column is a
/// query's segment and a row a track's, so that a track's segments are reduced in SIMD lanes.
class SegmentTile {
 public:
  SegmentTile(QuantizedTracks queries, const QuantizedTracks& tracks, Metric metric,
              Reduction reduction);

  /// Moves on to the tracks from `first` up to `end`.
  void compute(std::size_t first, std::size_t end);

  /// The estimates for one query and one track of the band.
  struct Pair {
    SegmentPairs segments;
    TrackEstimate whole;
    SegmentEstimates estimates;
  };
  [[nodiscard]] Pair pair(std::size_t query, std::size_t track) const;
  /// The same pair, with the track as the query.
  [[nodiscard]] static Pair mirrored(const Pair& pair);

 private:
  QuantizedTracks queries_;
  const QuantizedTracks& tracks_;
  Metric metric_;
  Reduction reduction_;
  FilterSlack slack_;
  Panels<std::int16_t> panels_;
  std::size_t first_ = 0;
  Grid<float> estimates_;
  Grid<float> least_;  // for each track of the band and each column
  Grid<float> sums_;
};

inline SegmentTile::Pair SegmentTile::pair(std::size_t query, std::size_t track) const {
  const SegmentPairs segments{reduction_, queries_.segments(query), tracks_.segments(track)};
  const std::size_t column = queries_.starts[query];
  const float* nearest = least_[track - first_] + column;
  const float* terms = reduction_ == Reduction::mean ? sums_[track - first_] + column : nearest;
  float least = INFINITY;
  float total = 0;
  for (std::size_t i = 0; i < segments.queries; ++i) {
    least = lesser(least, nearest[i]);
    total += terms[i];
  }
  const float squares = queries_.largest_squares[query] + tracks_.largest_squares[track];
  return {segments,
          {reduction_ == Reduction::min ? least : total / static_cast<float>(segments.terms()),
           least, segment_error(metric_, slack_, squares, least)},
          {estimates_[tracks_.starts[track] - tracks_.starts[first_]] + column, 1,
           estimates_.stride()}};
}

inline SegmentTile::Pair SegmentTile::mirrored(const Pair& pair) {
  Pair other = pair;
  std::swap(other.segments.queries, other.segments.segments);
  std::swap(other.estimates.query_step, other.estimates.track_step);
  if (other.segments.reduction == Reduction::meanmin)  // the others are symmetric
    other.whole.reduced = other.segments.reduce_estimates(other.estimates).reduced;
  return other;
}

}  // namespace coverseek::cpu
