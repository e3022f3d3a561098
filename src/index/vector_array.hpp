#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "coverseek/matrix.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

/// A user's vectors, to import or to search for, in memory or in a file, as a matrix of float32.
struct VectorArray {
  /// `at(row, column)` gives a value. What it refers to must outlive the array.
  VectorArray(const auto& at, std::size_t row_count, std::size_t column_count,
              std::optional<std::size_t> segment_count)
      : rows(row_count),
        columns(column_count),
        segments(segment_count),
        value([at](std::size_t row, std::size_t column) { return float(at(row, column)); }),
        read([at](std::size_t row, std::span<float> to) {
          for (std::size_t i = 0; i < to.size(); ++i) to[i] = float(at(row, i));
        }) {}
  VectorArray(MatrixView<const float> matrix, std::optional<std::size_t> segment_count)
      : VectorArray([matrix](std::size_t row, std::size_t column) { return matrix[row][column]; },
                    matrix.rows(), matrix.columns(), segment_count) {}

  /// How many consecutive rows belong to the id in this place.
  [[nodiscard]] std::size_t rows_of_id(std::size_t place) const {
    return counts.empty() ? segments.value_or(1) : counts[place];
  }

  std::size_t rows;
  std::size_t columns;
  /// The rows for each track, if the array is tracks × segments × dimensions.
  std::optional<std::size_t> segments;
  /// The rows for each id, if those differ from id to id.
  std::span<const std::size_t> counts;
  std::function<float(std::size_t, std::size_t)> value;
  std::function<void(std::size_t, std::span<float>)> read;  ///< a whole row
};

/// Whether each row of the array only fills up a track that has fewer segments than others, by the
/// rules of `import_vectors` and `import_segments`.
std::vector<bool> find_padding(const VectorArray& array, const Runtime& runtime);

}  // namespace coverseek
