#pragma once

#include <functional>
#include <optional>
#include <span>

namespace coverseek {

/// The array that a user imports, in memory or in a file, as a matrix of float32.
struct VectorArray {
  /// `at(row, column)` gives a value. What it refers to must outlive the array.
  VectorArray(auto at, std::size_t row_count, std::size_t column_count,
              std::optional<std::size_t> segment_count)
      : rows(row_count),
        columns(column_count),
        segments(segment_count),
        value([at](std::size_t row, std::size_t column) { return float(at(row, column)); }),
        read([at](std::size_t row, std::span<float> to) {
          for (std::size_t i = 0; i < to.size(); ++i) to[i] = float(at(row, i));
        }) {}

  /// How many consecutive rows belong to the id in this place.
  [[nodiscard]] std::size_t rows_of_id(std::size_t place) const {
    return counts.empty() ? segments.value_or(1) : counts[place];
  }

  std::size_t rows;
  std::size_t columns;
  /// The rows for each id, if the array is tracks × segments × dimensions.
  std::optional<std::size_t> segments;
  /// The rows for each id, if those differ from id to id.
  std::span<const std::size_t> counts;
  std::function<float(std::size_t, std::size_t)> value;
  std::function<void(std::size_t, std::span<float>)> read;  ///< a whole row
};

}  // namespace coverseek
