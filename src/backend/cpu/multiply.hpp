#pragma once

// The one matrix product of the CPU back end, in float32 or in int16 with exact int32 sums. Every
// output is summed in the same order, so its bits do not depend on where its row or column lies.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "backend/cpu/grid.hpp"

namespace coverseek::cpu {

/// A unit vector in int16 is its coordinates times this, rounded. Two of them have a product of
/// about 2³⁰ at most, which an int32 holds.
inline constexpr float int16_unit = 32767;

/// The product is computed in tiles of this many rows, and of columns that divide `column_block`.
inline constexpr std::size_t tile_rows = 5;
inline constexpr std::size_t column_block = 64;

/// The right-hand vectors of a product, interleaved in panels of 16 so that one cache line holds
/// the same 4-byte word (a float, or two int16) of each.
template <class T>
class Panels {
 public:
  static constexpr std::size_t width = 16;
  static constexpr std::size_t per_word = 4 / sizeof(T);

  Panels(std::size_t columns, std::size_t depth) : words_(divide_up(depth, per_word)) {
    values_.reshape(round_up(columns, column_block) / width, words_ * width * per_word);
    for (std::size_t panel = columns / width; panel < values_.rows(); ++panel) {
      std::fill_n(values_[panel], values_.stride(), T{});
    }
  }

  /// `vector` holds `depth` values, and a zero after them if that completes a word.
  void set(std::size_t column, const T* vector) {
    T* target = at(column);
    for (std::size_t word = 0; word < words_; ++word) {
      std::memcpy(target + word * width * per_word, vector + word * per_word, 4);
    }
  }
  void get(std::size_t column, T* vector) const {
    for (std::size_t word = 0; word < words_; ++word)
      std::memcpy(vector + word * per_word, at(column) + word * width * per_word, 4);
  }

  [[nodiscard]] std::size_t words() const { return words_; }
  /// Includes the columns of zeros that pad the last `column_block`.
  [[nodiscard]] std::size_t columns() const { return values_.rows() * width; }
  [[nodiscard]] const T* at(std::size_t column) const {
    return values_[column / width] + column % width * per_word;
  }
  T* at(std::size_t column) { return const_cast<T*>(std::as_const(*this).at(column)); }

 private:
  std::size_t words_ = 0;
  Grid<T> values_;
};

/// The left-hand vectors of a product. They may overlap, as the windows of a convolution do.
template <class T>
struct LeftRows {
  const T* first;
  std::size_t stride;

  LeftRows(const T* values, std::size_t step) : first(values), stride(step) {}
  LeftRows(const Grid<T>& grid, std::size_t first_row = 0)
      : LeftRows(grid[first_row], grid.stride()) {}

  const T* operator[](std::size_t row) const { return first + row * stride; }
};

/// out[i][j] = left[i] · right[first_column + j], for all of `out`. Its columns are a multiple of
/// a panel's width, and `first_column` of `column_block`.
void multiply(LeftRows<float> left, const Panels<float>& right, std::size_t first_column,
              Grid<float>& out);
void multiply(LeftRows<std::int16_t> left, const Panels<std::int16_t>& right,
              std::size_t first_column, Grid<float>& out);

/// The SIMD instruction set that was chosen for this processor.
const char* simd_target();

}  // namespace coverseek::cpu
