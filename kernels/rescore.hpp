#pragma once

// The exact half of a search: `exact_distance` for the pairs that a filter left open.

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "kernels/filter.hpp"

namespace coverseek::gpu {

/// Each query and each row starts on a 16-byte boundary.
struct OpenPairs {
  Metric metric = Metric::euclidean;
  DeviceMatrix<const float> queries;
  DeviceMatrix<const float> rows;
  DeviceMatrix<const std::uint32_t> marks;  ///< as in `Tile`; if empty, every pair is open
};

/// Pairs whose distances another kernel has computed. All are open.
struct ScoredPairs {
  Metric metric = Metric::euclidean;
  DeviceMatrix<const double> distances;  ///< queries × rows
};

struct alignas(16) Candidate {
  double distance;
  std::uint32_t row;
  std::uint32_t tie;

  operator Neighbour() const { return {distance, row}; }
};

/// Each query's k nearest rows so far, among the first `rows_seen` of the index.
struct Shortlists {
  DeviceMatrix<Candidate> best;   ///< queries × k, in order once k rows are seen
  DeviceMatrix<Candidate> spill;  ///< scratch space of queries × `spill_size(k)`
  DeviceSpan<float> limits;       ///< the `filter_distance` of the k-th, once k rows are seen
  std::size_t rows_seen = 0;
  DeviceSpan<const std::uint32_t> tie_order;  ///< of the rows that come next, or empty
};

/// The global memory that a query's list needs, in candidates, or 0 if it fits in shared memory.
std::size_t spill_size(std::size_t k);

/// Merges `pairs.rows`, the rows that follow the first `rows_seen`, into the lists.
void keep_nearest(const Stream& stream, const OpenPairs& pairs, const Shortlists& lists);
void keep_nearest(const Stream& stream, const ScoredPairs& pairs, const Shortlists& lists);

/// Adds each open pair to the `rescored` count of the first radius that holds it.
void count_open(const Stream& stream, const OpenPairs& pairs, const Tally& tally);
void count_open(const Stream& stream, const ScoredPairs& pairs, const Tally& tally);

}  // namespace coverseek::gpu
