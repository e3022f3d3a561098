#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "coverseek/matrix.hpp"

namespace coverseek {

/// Pointers to vectors of one length with finite values. They need not be adjacent in memory.
struct Rows {
  std::span<const float* const> pointers;
  std::size_t dimensions = 0;
  /// If this is not empty, row i is a track with `counts[i]` vectors, one for each of its segments,
  /// and at least one. They lie one after the other.
  std::span<const std::uint32_t> counts;

  [[nodiscard]] std::size_t size() const { return pointers.size(); }
  const float* operator[](std::size_t row) const { return pointers[row]; }
  [[nodiscard]] Rows slice(std::size_t first, std::size_t count) const {
    return {pointers.subspan(first, count), dimensions,
            counts.empty() ? counts : counts.subspan(first, count)};
  }
  [[nodiscard]] std::uint32_t segments(std::size_t row) const {
    return counts.empty() ? 1 : counts[row];
  }
  /// Segments × dimensions.
  [[nodiscard]] MatrixView<const float> track(std::size_t row) const {
    return {pointers[row], segments(row), dimensions};
  }
};

/// How many segments come before each track, and then how many there are in all.
inline std::vector<std::size_t> segment_starts(Rows tracks) {
  std::vector<std::size_t> starts(tracks.size() + 1);
  for (std::size_t i = 0; i < tracks.size(); ++i) starts[i + 1] = starts[i] + tracks.segments(i);
  return starts;
}

/// How many tracks have at most this many segments together, but at least one. `starts` is a part
/// of the `segment_starts`, from the first of those tracks on.
inline std::size_t tracks_fitting(std::span<const std::size_t> starts, std::size_t segments) {
  const auto end = std::ranges::upper_bound(starts, starts[0] + segments);
  return std::max<std::size_t>(end - starts.begin() - 1, 1);
}

inline bool is_finite(std::span<const float> values) {
  int finite = 1;  // with no early exit, the loop is vectorized
  for (const float value : values) finite &= static_cast<int>(std::isfinite(value));
  return finite != 0;
}

inline Matrix<float> gather_rows(MatrixView<const float> matrix,
                                 std::span<const std::size_t> rows) {
  Matrix<float> chosen(rows.size(), matrix.columns());
  for (std::size_t i = 0; i < rows.size(); ++i)
    std::ranges::copy(matrix[rows[i]], chosen[i].begin());
  return chosen;
}

inline std::vector<const float*> row_pointers(MatrixView<const float> matrix) {
  std::vector<const float*> pointers(matrix.rows());
  for (std::size_t row = 0; row < matrix.rows(); ++row) pointers[row] = matrix[row].data();
  return pointers;
}

}  // namespace coverseek
