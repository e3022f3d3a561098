#pragma once

// Views of device memory. Only a kernel can look inside them, and no host view converts to one.

#include <cuda_runtime_api.h>

#include <cassert>
#include <concepts>
#include <cstddef>

#include "base/portable.hpp"

namespace coverseek::gpu {

template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  COVERSEEK_PORTABLE explicit DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Mutable>
    requires std::same_as<const Mutable, T>
  COVERSEEK_PORTABLE DeviceSpan(DeviceSpan<Mutable> other)
      : data_(other.data()), size_(other.size()) {}

  [[nodiscard]] COVERSEEK_PORTABLE T* data() const { return data_; }
  [[nodiscard]] COVERSEEK_PORTABLE std::size_t size() const { return size_; }
  [[nodiscard]] COVERSEEK_PORTABLE bool empty() const { return size_ == 0; }

  __device__ __forceinline__ T& operator[](std::size_t index) const {
    assert(index < size_);
    return data_[index];
  }

  [[nodiscard]] COVERSEEK_PORTABLE DeviceSpan slice(std::size_t first, std::size_t count) const {
    assert(first + count <= size_);
    return DeviceSpan(data_ + first, count);
  }

  /// The same bytes in wider or narrower pieces. They must be aligned for `Piece`.
  template <class Piece>
  [[nodiscard]] COVERSEEK_PORTABLE DeviceSpan<Piece> as() const {
    return DeviceSpan<Piece>(reinterpret_cast<Piece*>(data_), size_ * sizeof(T) / sizeof(Piece));
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Row-major, with rows `pitch` values apart.
template <class T>
class DeviceMatrix {
 public:
  DeviceMatrix() = default;
  /// Divides `values` evenly among the rows.
  DeviceMatrix(DeviceSpan<T> values, std::size_t rows, std::size_t columns)
      : data_(values.data()),
        rows_(rows),
        columns_(columns),
        pitch_(rows == 0 ? columns : values.size() / rows) {
    assert(columns_ <= pitch_);
  }
  template <class Mutable>
    requires std::same_as<const Mutable, T>
  DeviceMatrix(DeviceMatrix<Mutable> other)
      : DeviceMatrix(other.values(), other.rows(), other.columns()) {}

  [[nodiscard]] COVERSEEK_PORTABLE T* data() const { return data_; }
  [[nodiscard]] COVERSEEK_PORTABLE std::size_t rows() const { return rows_; }
  [[nodiscard]] COVERSEEK_PORTABLE std::size_t columns() const { return columns_; }
  [[nodiscard]] COVERSEEK_PORTABLE std::size_t pitch() const { return pitch_; }
  /// All values, including the padding of each row.
  [[nodiscard]] DeviceSpan<T> values() const { return DeviceSpan<T>(data_, rows_ * pitch_); }

  COVERSEEK_PORTABLE DeviceSpan<T> operator[](std::size_t row) const {
    assert(row < rows_);
    return DeviceSpan<T>(data_ + row * pitch_, columns_);
  }

  [[nodiscard]] DeviceMatrix slice(std::size_t first_row, std::size_t count) const {
    return {values().slice(first_row * pitch_, count * pitch_), count, columns_};
  }

 private:
  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t pitch_ = 0;
};

}  // namespace coverseek::gpu
