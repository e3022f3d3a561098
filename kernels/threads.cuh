#pragma once

// Launches, a thread's place in them, and what the lanes of a warp compute together.

#include <cuda_runtime.h>

#include <cstddef>

#include "kernels/stream.hpp"

namespace coverseek::gpu {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;
inline constexpr unsigned usual_threads = 256;

struct Grid {
  dim3 blocks;
  unsigned threads = usual_threads;
  std::size_t shared_bytes = 0;
};

/// The number of blocks for `items`, at `per_block` each.
inline unsigned blocks_for(std::size_t items, std::size_t per_block) {
  return to_int(divide_up(items, per_block));
}

inline Grid thread_each(std::size_t items) { return {blocks_for(items, usual_threads)}; }
inline Grid warp_each(std::size_t items) { return thread_each(items * warp_size); }

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Stream& stream,
            const Arguments&... arguments) {
  if (grid.blocks.x == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = grid.blocks;
  config.blockDim = grid.threads;
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream.get();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

extern __shared__ __align__(128) unsigned char shared_bytes[];

/// The block's shared memory, of the size that the launch gave.
template <class Layout>
__device__ __forceinline__ Layout& shared_memory() {
  return *reinterpret_cast<Layout*>(shared_bytes);
}

__device__ __forceinline__ std::size_t thread_item() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ std::size_t warp_item() { return thread_item() / warp_size; }
__device__ __forceinline__ unsigned lane() { return threadIdx.x % warp_size; }
__device__ __forceinline__ unsigned warp() { return threadIdx.x / warp_size; }

// All 32 lanes call these together, and all get the result.

template <class T, class Combine>
__device__ __forceinline__ T warp_reduce(T value, Combine combine) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

template <class T>
__device__ __forceinline__ T warp_sum(T value) {
  return warp_reduce(value, [](T a, T b) { return a + b; });
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__device__ __forceinline__ int warp_min(int value) {
  return warp_reduce(value, [](int a, int b) { return a < b ? a : b; });
}
#else
// From Ampere on, an integer reduction is one instruction.
__device__ __forceinline__ unsigned warp_sum(unsigned value) {
  return __reduce_add_sync(all_lanes, value);
}
__device__ __forceinline__ int warp_min(int value) { return __reduce_min_sync(all_lanes, value); }
#endif

/// Maps floats to integers in the same order, so that the integer reduction can find their minimum.
__device__ __forceinline__ int order_key(float value) {
  const int bits = __float_as_int(value);
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}
__device__ __forceinline__ float key_value(int key) {
  return __int_as_float(key < 0 ? key ^ 0x7fffffff : key);
}

__device__ __forceinline__ float warp_min(float value) {
  return key_value(warp_min(order_key(value)));
}
__device__ __forceinline__ float warp_max(float value) { return -warp_min(-value); }

/// The first index at which ascending `values` are not less than `value`.
template <class T>
__device__ __forceinline__ std::size_t lower_bound(DeviceSpan<const T> values, T value) {
  std::size_t low = 0;
  for (std::size_t high = values.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (values[middle] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace coverseek::gpu
