#pragma once

#include <cstddef>

/// Marks arithmetic that the CPU and the GPU share. It is always inlined, so that it is also
/// compiled for the SIMD target of its caller.
#ifdef __CUDACC__
#define COVERSEEK_PORTABLE __host__ __device__ __forceinline__
#else
#define COVERSEEK_PORTABLE inline __attribute__((always_inline))
#endif

/// Unrolls the next loop on a GPU, where an array stays in registers only if no index varies.
#ifdef __CUDA_ARCH__
#define COVERSEEK_UNROLL _Pragma("unroll")
#else
#define COVERSEEK_UNROLL
#endif

namespace coverseek {

COVERSEEK_PORTABLE constexpr std::size_t divide_up(std::size_t count, std::size_t group) {
  return (count + group - 1) / group;
}

COVERSEEK_PORTABLE constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return divide_up(count, multiple) * multiple;
}

}  // namespace coverseek
