#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "coverseek/matrix.hpp"

namespace coverseek {

/// Pointers to vectors of one length with finite values. They need not be adjacent in memory.
struct Rows {
  std::span<const float* const> pointers;
  std::size_t dimensions = 0;

  [[nodiscard]] std::size_t size() const { return pointers.size(); }
  const float* operator[](std::size_t row) const { return pointers[row]; }
  [[nodiscard]] Rows slice(std::size_t first, std::size_t count) const {
    return {pointers.subspan(first, count), dimensions};
  }
};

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
