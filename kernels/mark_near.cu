// The filter for the k nearest rows, on tensor cores. A warp multiplies 64 queries by 64 rows at a
// time. Directions are stored in the order in which tensor cores take them, so they are loaded
// straight into registers, with no shared memory and no barrier. Each lane ends with the products
// of 8 consecutive queries and 16 consecutive rows.

#include "kernels/filter.hpp"
#include "kernels/tensor_core.cuh"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

using Shape = Layout<__half>;
static_assert(Shape::group == tile_queries);

constexpr unsigned warps = tile_rows / Shape::group;
/// A warp takes its rows through this many queries, and so finds them in the cache.
constexpr std::size_t block_queries = 256;

constexpr unsigned lane_queries = 8;
constexpr unsigned lane_rows = 16;
constexpr unsigned pieces = lane_queries / 2;

/// A lane's share of a block of directions.
struct Operands {
  uint4 values[pieces];
};

__device__ __forceinline__ Operands load(const Directions<const __half>& directions,
                                         std::size_t first_point, unsigned coordinate) {
  const auto block = directions.block(first_point, coordinate).as<const uint4>();
  Operands operands;
#pragma unroll
  for (unsigned i = 0; i < pieces; ++i) operands.values[i] = block[i * warp_size + lane()];
  return operands;
}

class Products {
 public:
  __device__ __forceinline__ void add(const Operands& queries, const Operands& rows) {
#pragma unroll
    for (unsigned j = 0; j < 2 * pieces; ++j) {
      const uint4 two = rows.values[j / 2];
      const uint2 row = j % 2 == 0 ? uint2{two.x, two.z} : uint2{two.y, two.w};
#pragma unroll
      for (unsigned i = 0; i < pieces; ++i) {
        multiply_accumulate(queries.values[i], row, sums_[i][j]);
      }
    }
  }

  /// The product of one of the lane's 8 queries with one of its 16 rows.
  __device__ __forceinline__ float operator()(unsigned query, unsigned row) const {
    return sums_[query / 2][row % (2 * pieces)][query % 2 * 2 + row / (2 * pieces)];
  }

 private:
  float sums_[pieces][2 * pieces][4]{};
};

__device__ __forceinline__ Products multiply(const Tile<__half>& tile, std::size_t first_query,
                                             std::size_t first_row) {
  Products products;
  Operands queries = load(tile.queries, first_query, 0);
  Operands rows = load(tile.rows, first_row, 0);
  // Each step's loads are in flight while the step before is multiplied.
#pragma unroll 2
  for (unsigned k = Shape::step; k < static_cast<unsigned>(tile.rows.depth); k += Shape::step) {
    const Operands next_queries = load(tile.queries, first_query, k);
    const Operands next_rows = load(tile.rows, first_row, k);
    products.add(queries, rows);
    queries = next_queries;
    rows = next_rows;
  }
  products.add(queries, rows);
  return products;
}

/// With the symbols of backend/filter.hpp, a row is certainly too far if the lower bound on D, (1 −
/// relative)·S − 2·length(query)·length(row)·c − absolute, is above the limit. The constructor
/// computes the terms that depend on the query alone.
class FarTest {
 public:
  __device__ __forceinline__ FarTest(PointSize query, float limit, FilterSlack slack)
      : share_(1 - slack.relative),
        slope_(-2 / (Shape::length * Shape::length) * query.length),
        bar_(fmaf(-share_, query.square, limit + slack.absolute)) {}

  __device__ __forceinline__ bool operator()(PointSize row, float product) const {
    return fmaf(slope_, row.length * product, share_ * row.square) > bar_;
  }

 private:
  float share_;
  float slope_;
  float bar_;
};

/// Writes the marks of this lane's queries and rows, which start at `first_query` and `first_row`.
__device__ __forceinline__ void mark(const Tile<__half>& tile, DeviceSpan<const float> limits,
                                     std::size_t first_query, std::size_t first_row,
                                     const Products& products) {
  const auto sizes = tile.rows.sizes.slice(first_row, lane_rows).as<const float4>();
  PointSize rows[lane_rows];
#pragma unroll
  for (unsigned r = 0; r < lane_rows; r += 2) {
    const float4 two = sizes[r / 2];
    rows[r] = {two.x, two.y};
    rows[r + 1] = {two.z, two.w};
  }
  // Marks are stored only after the loop, as the compiler may not move a load ahead of a store.
  std::uint16_t marks[lane_queries];
#pragma unroll
  for (unsigned q = 0; q < lane_queries; ++q) {
    const std::size_t query = first_query + q;
    const FarTest is_far(tile.queries.sizes[query], query < limits.size() ? limits[query] : 0,
                         tile.slack);
    unsigned bits = 0;
#pragma unroll
    for (unsigned r = 0; r < lane_rows; ++r) {
      if (!is_far(rows[r], products(q, r))) bits |= 1U << r;
    }
    marks[q] = static_cast<std::uint16_t>(bits);
  }
#pragma unroll
  for (unsigned q = 0; q < lane_queries; ++q) {
    if (first_query + q < limits.size()) {
      tile.marks[first_query + q].as<std::uint16_t>()[first_row / lane_rows] = marks[q];
    }
  }
}

__global__ void __launch_bounds__(warps* warp_size, 2)
    mark_near_kernel(Tile<__half> tile, DeviceSpan<const float> limits) {
  const std::size_t first_row = blockIdx.y * tile_rows + warp() * Shape::group;
  const std::size_t start = blockIdx.x * block_queries;
#pragma unroll 1
  for (std::size_t first_query = start;
       first_query < start + block_queries && first_query < limits.size();
       first_query += tile_queries) {
    mark(tile, limits, first_query + lane() / 4 * lane_queries, first_row + lane() % 4 * lane_rows,
         multiply(tile, first_query, first_row));
  }
}

}  // namespace

void mark_near(const Stream& stream, const Tile<__half>& tile, DeviceSpan<const float> limits) {
  const dim3 blocks(blocks_for(limits.size(), block_queries),
                    blocks_for(tile.rows.sizes.size(), tile_rows));
  launch(mark_near_kernel, {blocks, warps * warp_size}, stream, tile, limits);
}

}  // namespace coverseek::gpu
