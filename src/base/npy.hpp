#pragma once

#include <bit>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace coverseek {

/// An array in NumPy's format, in bytes that someone else owns.
struct Npy {
  std::string type;  ///< such as "<f4"
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  Bytes data;  ///< exactly as long as the type and shape say

  static Npy parse(Bytes file);
};

/// Whether a file starts as an .npy file does.
bool is_npy(Bytes file);

/// What stands before the data of an array in C order. Its length is a multiple of 64.
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

/// Widens a float16.
inline float from_half(std::uint16_t bits) {
  const std::uint32_t size = (bits & 0x7fffU) << 13;  // its exponent is 112 too low
  const float value = size < 31U << 23 ? std::bit_cast<float>(size) * 0x1p112F
                                       : std::bit_cast<float>(size | 0xffU << 23);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000U) << 16);
}

/// A two-dimensional array of float16, float32 or float64, in either order of bytes and of axes.
class NpyMatrix {
 public:
  /// If `may_be_stacked`, three dimensions will do too: their matrices lie one below the other.
  explicit NpyMatrix(Bytes file, bool may_be_stacked = false);

  [[nodiscard]] const std::vector<std::size_t>& shape() const { return array_.shape; }
  [[nodiscard]] std::size_t rows() const { return array_.shape[0] * stacked_rows_; }
  [[nodiscard]] std::size_t columns() const { return array_.shape.back(); }
  double operator()(std::size_t row, std::size_t column) const;

 private:
  Npy array_;
  std::size_t width_ = 0;         // bytes in a value
  std::size_t stacked_rows_ = 1;  // in each matrix of a stack
};

}  // namespace coverseek
