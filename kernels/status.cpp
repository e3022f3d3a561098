#include "kernels/status.hpp"

#include <utility>

#include "base/fail.hpp"

namespace coverseek::gpu {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next library call would report this error as its own.
  fail<GpuError>("the GPU failed to {}: {}", action, cudaGetErrorString(status));
}

int to_int(std::size_t size) {
  if (!std::in_range<int>(size)) fail<GpuError>("{} values are too many for a CUDA library", size);
  return static_cast<int>(size);
}

}  // namespace coverseek::gpu
