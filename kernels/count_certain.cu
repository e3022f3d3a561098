// The filter that counts rows within radii, in float32. A block multiplies 64 queries by 256 rows,
// and each thread 8 by 8. The lanes of a warp have the same queries, so they loop over the same
// radii and never diverge.

#include "kernels/filter.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

constexpr unsigned side = 8;  // a thread's queries, and its rows: a byte of marks for each query
constexpr unsigned step = Layout<float>::step;
constexpr std::size_t group = Layout<float>::group;
constexpr unsigned group_quads = group / 4;
constexpr unsigned block_quads = step * group_quads;
constexpr unsigned threads = tile_queries / side * warp_size;
static_assert(tile_queries == group && tile_rows == std::size_t{side} * warp_size);
static_assert(threads == 2 * block_quads && tile_rows == 4 * group);

/// `step` coordinates of the block's points, with four points in each float4. A thread's eight rows
/// are two float4 that are stored apart, so that the lanes of a warp read consecutive addresses.
struct Operands {
  float4 queries[step][tile_queries / side][2];
  float4 rows[step][2][warp_size];
};

/// A double buffer: one half is filled while the other is read.
struct Shared {
  Operands operands[2];
};

/// A thread's share of one step, on its way from global to shared memory.
struct Fetched {
  float4 queries;
  float4 rows[2];
};

__device__ __forceinline__ Fetched fetch(const Tile<float>& tile, std::size_t k) {
  const unsigned quad = threadIdx.x % block_quads;
  const std::size_t row = blockIdx.y * tile_rows + threadIdx.x / block_quads * group;
  return {tile.queries.block(blockIdx.x * tile_queries, k).as<const float4>()[quad],
          {tile.rows.block(row, k).as<const float4>()[quad],
           tile.rows.block(row + 2 * group, k).as<const float4>()[quad]}};
}

__device__ __forceinline__ void stage(const Fetched& fetched, Operands& operands) {
  const unsigned k = threadIdx.x % block_quads / group_quads;
  const unsigned quad = threadIdx.x % group_quads;
  if (threadIdx.x < block_quads) operands.queries[k][quad / 2][quad % 2] = fetched.queries;
  const unsigned owner = (threadIdx.x / block_quads * group_quads + quad) / 2;
  operands.rows[k][quad % 2][owner] = fetched.rows[0];
  operands.rows[k][quad % 2][owner + warp_size / 2] = fetched.rows[1];
}

struct Eight {
  float values[side];
};

__device__ __forceinline__ Eight join(float4 a, float4 b) {
  return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
}

__device__ __forceinline__ void accumulate(const Operands& operands, float (&cosines)[side][side]) {
#pragma unroll
  for (unsigned k = 0; k < step; ++k) {
    const Eight queries = join(operands.queries[k][warp()][0], operands.queries[k][warp()][1]);
    const Eight rows = join(operands.rows[k][0][lane()], operands.rows[k][1][lane()]);
#pragma unroll
    for (unsigned i = 0; i < side; ++i) {
#pragma unroll
      for (unsigned j = 0; j < side; ++j) {
        cosines[i][j] = fmaf(queries.values[i], rows.values[j], cosines[i][j]);
      }
    }
  }
}

/// Compares one query with this thread's rows. Returns a bit for each row whose estimate is too
/// near to some radius to decide, and counts every other row for the radii that contain it.
__device__ __forceinline__ std::uint8_t settle(const Tile<float>& tile, const Tally& tally,
                                               std::size_t query, const PointSize (&rows)[side],
                                               const float (&cosines)[side]) {
  const PointSize size = tile.queries.sizes[query];
  float estimates[side];
  float errors[side];
  float gaps[side];  // to the nearest radius
#pragma unroll
  for (unsigned j = 0; j < side; ++j) {
    const float squares = size.square + rows[j].square;
    estimates[j] = fmaf(-2 * size.length, rows[j].length * cosines[j], squares);
    errors[j] = fmaf(tile.slack.relative, squares, tile.slack.absolute);
    gaps[j] = INFINITY;
  }

  const std::size_t first = tally.starts[query];
  const std::size_t end = tally.starts[query + 1];
#pragma unroll 1
  for (std::size_t r = first; r < end; ++r) {
    const float limit = tally.limits[r];
#pragma unroll
    for (unsigned j = 0; j < side; ++j) gaps[j] = fminf(gaps[j], fabsf(estimates[j] - limit));
  }

  unsigned marks = 0;
#pragma unroll
  for (unsigned j = 0; j < side; ++j) {
    if (gaps[j] > errors[j]) continue;
    marks |= 1U << j;
    estimates[j] = NAN;
  }

#pragma unroll 1
  for (std::size_t r = first; r < end; ++r) {
    const float limit = tally.limits[r];
    float own = 0;
#pragma unroll
    for (const float estimate : estimates) own += estimate < limit ? 1.0F : 0.0F;
    const unsigned within = warp_sum(static_cast<unsigned>(own));
    if (lane() == 0 && within > 0) atomicAdd(&tally.counts[r].certain, within);
  }
  return static_cast<std::uint8_t>(marks);
}

__global__ void __launch_bounds__(threads, 2) count_certain_kernel(Tile<float> tile, Tally tally) {
  auto& operands = shared_memory<Shared>().operands;
  const std::size_t first_query = blockIdx.x * tile_queries + std::size_t{warp()} * side;
  const std::size_t first_row = blockIdx.y * tile_rows + std::size_t{lane()} * side;
  const bool real = first_query < tile.marks.rows();

  float cosines[side][side] = {};
  Fetched fetched = fetch(tile, 0);
  for (unsigned k = 0; k < tile.rows.depth; k += step) {
    Operands& current = operands[k / step % 2];
    stage(fetched, current);
    __syncthreads();
    if (k + step < tile.rows.depth) fetched = fetch(tile, k + step);
    if (real) accumulate(current, cosines);
  }

  PointSize rows[side];
#pragma unroll
  for (unsigned j = 0; j < side; ++j) rows[j] = tile.rows.sizes[first_row + j];
#pragma unroll
  for (unsigned i = 0; i < side; ++i) {
    const std::size_t query = first_query + i;
    if (query < tile.marks.rows()) {
      tile.marks[query].as<std::uint8_t>()[first_row / side] =
          settle(tile, tally, query, rows, cosines[i]);
    }
  }
}

}  // namespace

void count_certain(const Stream& stream, const Tile<float>& tile, const Tally& tally) {
  const dim3 blocks(blocks_for(tile.marks.rows(), tile_queries),
                    blocks_for(tile.rows.sizes.size(), tile_rows));
  launch(count_certain_kernel, {blocks, threads, sizeof(Shared)}, stream, tile, tally);
}

}  // namespace coverseek::gpu
