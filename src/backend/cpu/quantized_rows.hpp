#pragma once

#include <functional>
#include <vector>

#include "backend/cpu/filter.hpp"
#include "backend/cpu/multiply.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

/// Rows in int16, half their size, ready to be filtered.
class QuantizedRows {
 public:
  QuantizedRows(Rows rows, Metric metric, const Workers& workers);

  /// Calls `visit(query, estimates)` for each query and each block of `filter_block` rows from
  /// `first_row`, a multiple of that, up to `end_row`.
  void sweep(Rows queries, std::size_t first_row, std::size_t end_row,
             const std::function<void(std::size_t, const Estimates&)>& visit) const;

 private:
  Metric metric_;
  std::vector<float> centre_;
  Panels<std::int16_t> directions_;
  std::vector<float> errors_;  // the largest in each block
  Grid<float> sizes_;          // lengths, then squares; NaN in the padding, which then never counts
};

}  // namespace coverseek::cpu
