#include "index/vector_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace coverseek {

std::vector<bool> find_padding(const VectorArray& array, const Runtime& runtime) {
  const auto rows_of = [&](auto is_filler) {
    std::vector<bool> found(array.rows);
    for (std::size_t row = 0; row < array.rows; ++row) {
      std::size_t column = 0;
      while (column < array.columns && is_filler(array.value(row, column))) ++column;
      found[row] = column == array.columns;
    }
    return found;
  };
  std::vector<bool> nans = rows_of([](float value) { return std::isnan(value); });
  const std::size_t segments = array.segments.value_or(1);
  if (segments == 1 || std::ranges::count(nans, true) > 0) return nans;

  // A zero vector before another vector of its track is no padding, so then none is.
  std::vector<bool> zeros = rows_of([](float value) { return value == 0; });
  for (std::size_t row = 1; row < array.rows; ++row) {
    if (row % segments > 0 && zeros[row - 1] && !zeros[row]) return nans;
  }
  for (std::size_t row = 0; row < array.rows; row += segments) zeros[row] = false;
  if (const auto count = std::ranges::count(zeros, true); count > 0) {
    runtime.notice(fmt::format(
        "{} segments at the ends of tracks are all zeros, and are left out as padding; to keep "
        "them, give each track one more segment, of NaN",
        count));
  }
  return zeros;
}

}  // namespace coverseek
