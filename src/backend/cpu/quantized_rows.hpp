#pragma once

#include <functional>
#include <vector>

#include "backend/cpu/filter.hpp"
#include "backend/cpu/multiply.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

/// A copy of the rows for the filter of backend/filter.hpp: int16 directions, with their lengths.
class QuantizedRows {
 public:
  QuantizedRows(Rows rows, Metric metric, const Workers& workers);

  /// Calls `visit(query, estimates)` for each query and each block of `filter_block` rows from
  /// `first_row` up to `end_row`. `first_row` is a multiple of `filter_block`.
  void sweep(Rows queries, std::size_t first_row, std::size_t end_row,
             const std::function<void(std::size_t, const Estimates&)>& visit) const;

 private:
  Metric metric_;
  std::vector<float> centre_;
  Panels<std::int16_t> directions_;
  std::vector<float> errors_;  // the largest `QuantizedPoint::error` in each block
  Grid<float> sizes_;          // a row of lengths and a row of squares, padded with NaN
};

}  // namespace coverseek::cpu
