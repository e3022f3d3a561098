#include "backend/cpu/quantized_rows.hpp"

namespace coverseek::cpu {

QuantizedRows::QuantizedRows(Rows rows, Metric metric, const Workers& workers)
    : metric_(metric),
      centre_(filter_centre(rows, metric)),
      directions_(rows.size(), rows.dimensions),
      errors_(divide_up(rows.size(), filter_block)) {
  sizes_.reshape(2, directions_.columns());
  std::fill(sizes_[0] + rows.size(), sizes_[1], NAN);
  std::fill(sizes_[1] + rows.size(), sizes_[2], NAN);
  workers.for_blocks(rows.size(), filter_block, [&](std::size_t first, std::size_t count) {
    std::vector<double> scratch(rows.dimensions);
    Grid<std::int16_t> direction(1, rows.dimensions);
    for (std::size_t row = first; row < first + count; ++row) {
      const QuantizedPoint size = quantize_point(rows[row], metric, centre_, scratch, direction[0]);
      directions_.set(row, direction[0]);
      sizes_[0][row] = size.length;
      sizes_[1][row] = size.square;
      errors_[first / filter_block] = std::max(errors_[first / filter_block], size.error);
    }
  });
}

void QuantizedRows::sweep(Rows queries, std::size_t first_row, std::size_t end_row,
                          const std::function<void(std::size_t, const Estimates&)>& visit) const {
  std::vector<double> scratch(queries.dimensions);
  Grid<std::int16_t> directions(queries.size(), queries.dimensions);
  std::vector<QuantizedPoint> sizes(queries.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    sizes[q] = quantize_point(queries[q], metric_, centre_, scratch, directions[q]);
  }

  constexpr std::size_t group = 2 * tile_rows;  // queries whose products fit in the L1 cache
  Grid<float> products;
  for (std::size_t row = first_row; row < end_row; row += filter_block) {
    const std::size_t rows = std::min(filter_block, end_row - row);
    for (std::size_t first = 0; first < queries.size(); first += group) {
      products.reshape(std::min(group, queries.size() - first), round_up(rows, column_block));
      multiply({directions, first}, directions_, row, products);
      for (std::size_t q = 0; q < products.rows(); ++q) {
        const QuantizedPoint& query = sizes[first + q];
        const FilterSlack slack =
            filter_slack(metric_, queries.dimensions, query.tolerance(errors_[row / filter_block]));
        visit(first + q, {products[q], sizes_[0] + row, sizes_[1] + row, query, slack,
                          static_cast<std::uint32_t>(row), rows});
      }
    }
  }
}

}  // namespace coverseek::cpu
