// Thrust would otherwise also compile the sort for 64-bit offsets, which no tile needs.
#define THRUST_FORCE_32_BIT_OFFSET_TYPE

#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include "kernels/sort.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// Answers a sort's n-th request from the n-th buffer.
struct ReusingAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    if (requests == memory.size()) memory.emplace_back();
    return memory[requests++].span(bytes).data();
  }
  void deallocate(char* /*pointer*/, std::size_t /*bytes*/) {}

  SortMemory& memory;
  std::size_t requests = 0;
};

/// A custom comparator makes Thrust use its merge sort. Its radix sort takes three times as long to
/// compile, and sorting is a small part of a k-means step or of a query either way.
struct Ascending {
  __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
};

__global__ void number_kernel(DeviceSpan<std::uint32_t> members) {
  const std::size_t i = thread_item();
  if (i < members.size()) members[i] = static_cast<std::uint32_t>(i);
}

}  // namespace

void sort_labels(const Stream& stream, DeviceSpan<std::uint32_t> labels,
                 DeviceSpan<std::uint32_t> members, SortMemory& memory) {
  launch(number_kernel, thread_each(members.size()), stream, members);
  ReusingAllocator allocator{memory};
  try {
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(allocator).on(stream.get()), labels.data(),
                               labels.data() + labels.size(), members.data(), Ascending{});
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), "sort");
  }
}

}  // namespace coverseek::gpu
