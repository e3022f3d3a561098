#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace coverseek {

/// Rows of equal length, one after the other, in memory that someone else owns.
template <class T>
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(T* data, std::size_t rows, std::size_t columns)
      : data_(data), rows_(rows), columns_(columns) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::span<T> values() const { return {data_, rows_ * columns_}; }
  std::span<T> operator[](std::size_t row) const { return {data_ + row * columns_, columns_}; }

  [[nodiscard]] MatrixView slice(std::size_t first_row, std::size_t count) const {
    return {data_ + first_row * columns_, count, columns_};
  }

 private:
  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

/// A row-major matrix that starts as zeros.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : values_(rows * columns), rows_(rows), columns_(columns) {}
  explicit Matrix(MatrixView<const T> view)
      : values_(view.values().begin(), view.values().end()),
        rows_(view.rows()),
        columns_(view.columns()) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  std::span<T> operator[](std::size_t row) { return {data() + row * columns_, columns_}; }
  std::span<const T> operator[](std::size_t row) const { return view()[row]; }

  [[nodiscard]] MatrixView<const T> view() const { return {data(), rows_, columns_}; }
  operator MatrixView<const T>() const { return view(); }

  /// Drops all but the first `count` rows.
  void keep_rows(std::size_t count) { values_.resize((rows_ = count) * columns_); }

  bool operator==(const Matrix&) const = default;

 private:
  std::vector<T> values_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

/// A copy of any array for which `array(row, column)` gives a value, or of its transpose.
template <class T>
Matrix<T> copy_of(const auto& array, std::size_t rows, std::size_t columns,
                  bool transposed = false) {
  Matrix<T> copy(rows, columns);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j)
      copy[i][j] = static_cast<T>(transposed ? array(j, i) : array(i, j));
  }
  return copy;
}

}  // namespace coverseek
