#include "backend/cuda/backend.hpp"

#include "backend/devices.hpp"

coverseek::Backend* coverseek_open_cuda(const coverseek::Workers& workers, std::size_t memory) {
  return std::make_unique<coverseek::gpu::CudaBackend>(workers, memory).release();
}
