#pragma once

#include <cstdint>
#include <span>

#include "coverseek/lists.hpp"
#include "coverseek/matrix.hpp"

namespace coverseek {

/// The values behind a `Distances`. They stay where they are, and are read a few rows at a time.
class DistanceRows {
 public:
  using Places = std::span<const std::uint32_t>;

  virtual ~DistanceRows() = default;

  /// Fills `values`, which is `rows` × `columns`. Every narrower float is exactly a float64, so the
  /// order and the ties are the matrix's own. Several threads may call it at once.
  virtual void read(Places rows, Places columns, MatrixView<double> values) const = 0;

  Names queries;     ///< of the rows
  Names references;  ///< of the columns
};

}  // namespace coverseek
