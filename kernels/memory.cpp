#include "kernels/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/status.hpp"

namespace coverseek::gpu {

void* Allocation::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return memory_.get();
  bytes = std::max(bytes, grown(bytes_));
  memory_.reset();
  bytes_ = 0;

  void* memory = nullptr;
  const bool pinned = memory_.get_deleter().place == Place::pinned;
  check(pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes),
        fmt::format("{} {} bytes", pinned ? "pin" : "allocate", bytes));
  memory_.reset(memory);
  bytes_ = bytes;
  return memory;
}

void Allocation::Free::operator()(void* memory) const {
  cudaDeviceSynchronize();  // Queued work may still use it.
  if (place == Place::pinned) {
    cudaFreeHost(memory);
  } else {
    cudaFree(memory);
  }
}

}  // namespace coverseek::gpu
