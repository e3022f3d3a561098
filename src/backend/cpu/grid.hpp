#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

#include "base/portable.hpp"

namespace coverseek::cpu {

/// A large block is quicker to fill and to read in huge pages. This is only a hint.
inline void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes >= 4 * huge_page && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

/// Rows are padded to this many values: two of the widest SIMD vectors.
inline constexpr std::size_t row_padding = 32;

/// A matrix whose rows are aligned and padded, so that SIMD loops need no scalar remainder.
/// `reshape` reuses the memory where it can, and leaves the values arbitrary.
template <class T>
class Grid {
 public:
  Grid() = default;
  /// Starts as zeros.
  Grid(std::size_t rows, std::size_t columns) {
    reshape(rows, columns);
    std::fill_n(values_.get(), rows_ * stride_, T{});
  }

  void reshape(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = round_up(columns, row_padding);
    if (rows_ * stride_ <= capacity_) return;
    values_.reset();
    capacity_ = 0;
    values_.reset(static_cast<T*>(::operator new(rows_ * stride_ * sizeof(T), alignment)));
    capacity_ = rows_ * stride_;
    prefer_huge_pages(values_.get(), capacity_ * sizeof(T));
  }

  /// Turns the last columns into padding, and moves nothing.
  void narrow(std::size_t columns) { columns_ = columns; }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  T* operator[](std::size_t row) { return values_.get() + row * stride_; }
  const T* operator[](std::size_t row) const { return values_.get() + row * stride_; }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(T* values) const { ::operator delete(values, alignment); }
  };

  std::unique_ptr<T, Free> values_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::size_t capacity_ = 0;
};

/// One padded row that holds `values`, then zeros.
template <class Range>
Grid<float> padded(const Range& values) {
  Grid<float> grid(1, values.size());
  std::ranges::copy(values, grid[0]);
  return grid;
}

}  // namespace coverseek::cpu
