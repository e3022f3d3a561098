#pragma once

// The inner loops of search: the int16 filter of backend/filter.hpp, and exact distances.

#include <cstdint>
#include <span>

#include "backend/cpu/grid.hpp"
#include "backend/filter.hpp"

namespace coverseek::cpu {

struct QuantizedPoint {
  float length;  ///< the point's length, divided by that of its int16 direction
  float square;
  float error;  ///< how far rounding moved the unit direction

  /// Bounds the error in the cosine with another direction, whose own `error` is at most `other`.
  [[nodiscard]] double tolerance(double other) const { return error + other + error * other; }
};

/// Turns `vector` into its point, and writes the point's direction in int16. `centre` and `scratch`
/// have a value for each dimension.
QuantizedPoint quantize_point(const float* vector, Metric metric, std::span<const float> centre,
                              std::span<double> scratch, std::int16_t* direction);

/// All that is needed to bound the distances from one query to a block of rows. Each array has a
/// value for each row, and is padded to a multiple of `column_block`.
struct Estimates {
  const float* products;  ///< of the int16 directions
  const float* lengths;
  const float* squares;
  QuantizedPoint query;
  FilterSlack slack;
  std::uint32_t first_row;
  std::size_t rows;
};

/// A row with bounds on its `filter_distance`.
struct Candidate {
  float lower;
  float upper;
  std::uint32_t row;
};

/// Writes the rows that are not certainly farther than `limit`, and returns how many they are.
std::size_t filter_rows(const Estimates& estimates, float limit, Candidate* candidates);

/// A row whose bounds lie on both sides of a limit, and the index of that limit.
struct OpenPair {
  std::uint32_t limit;
  std::uint32_t row;
};

/// The most rows in one call of `count_nearer`.
inline constexpr std::size_t filter_block = 512;

/// Adds to `counts[i]` the rows that are certainly nearer than `limits[i]`. Writes the pairs that
/// need an exact distance to `open_pairs`, and returns their number.
std::size_t count_nearer(const Estimates& estimates, std::span<const float> limits,
                         std::uint32_t* counts, OpenPair* open_pairs);

/// Prefetches up to 160 values of a row; the hardware prefetches the rest of a longer one. This
/// must be inlined, or GCC removes the call as having no effect.
[[gnu::always_inline]] inline void prefetch(Rows rows, std::size_t row) {
  for (std::size_t i = 0; i < std::min<std::size_t>(rows.dimensions + 15, 160); i += 16)
    __builtin_prefetch(rows[row] + std::min(i, rows.dimensions - 1));
}

/// `exact_distance` from `query` to each of `rows`.
void exact_distances(Metric metric, const float* query, Rows rows, double* distances);

}  // namespace coverseek::cpu
