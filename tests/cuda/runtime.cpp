// Stands in for the CUDA runtime's devices and memory. Device memory is heap memory, which the
// sanitizers watch. It starts as all ones: NaN as any float, and far out of range as an index.

#include <algorithm>
#include <cstring>
#include <map>
#include <new>

#include "emulator.hpp"

namespace coverseek::emulator {
namespace {

constexpr std::align_val_t allocation_alignment{256};

using Allocations = std::map<std::uintptr_t, std::size_t, std::greater<>>;

Allocations& device_memory() {
  static Allocations sizes;
  return sizes;
}

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool allocated(const void* pointer, std::size_t bytes) {
  const auto found = device_memory().lower_bound(address(pointer));
  return found != device_memory().end() && address(pointer) + bytes <= found->first + found->second;
}

void* allocate(std::size_t bytes) {
  ++usage().allocations;
  return std::memset(operator new(bytes, allocation_alignment), 0xff, bytes);
}

}  // namespace

Machine& machine() {
  static Machine only;
  return only;
}

Usage& usage() {
  static Usage only;
  return only;
}

bool on_device(const void* pointer) { return allocated(pointer, 1); }

void require_device(const void* pointer, std::size_t bytes, std::size_t alignment, Site site) {
  require(allocated(pointer, bytes), "an array lies within a device allocation", site);
  require(address(pointer) % alignment == 0, "an array is aligned", site);
}

}  // namespace coverseek::emulator

using namespace coverseek::emulator;

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : "an emulated error";
}

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = machine().driver;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine().driver / 1000 < CUDART_VERSION / 1000) return cudaErrorInsufficientDriver;
  if (machine().devices == 0) return cudaErrorNoDevice;
  *count = machine().devices;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int /*device*/) {
  *prop = {.name = "An emulated GPU"};
  prop->major = machine().capability / 10;
  prop->minor = machine().capability % 10;
  prop->multiProcessorCount = 1;
  prop->totalGlobalMem = machine().memory;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = machine().memory - usage().bytes;
  *total = machine().memory;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** devPtr, std::size_t size) {
  if (usage().bytes + size > machine().memory) return cudaErrorMemoryAllocation;
  *devPtr = allocate(size);
  device_memory()[address(*devPtr)] = size;
  usage().bytes += size;
  usage().peak_bytes = std::max(usage().peak_bytes, usage().bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* devPtr) {
  const auto allocation = device_memory().extract(address(devPtr));
  require(!allocation.empty(), "cudaFree gets what cudaMalloc gave");
  usage().bytes -= allocation.mapped();
  operator delete(devPtr, allocation_alignment);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** ptr, std::size_t size) {
  *ptr = allocate(size);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* ptr) {
  require(!on_device(ptr), "cudaFreeHost gets host memory");
  operator delete(ptr, allocation_alignment);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, std::size_t count, cudaStream_t stream) {
  require_device(devPtr, count, 1);
  enqueue(stream, [=] { std::memset(devPtr, value, count); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, std::size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  require(allocated(src, count) == (kind != cudaMemcpyHostToDevice), "a copy's source is as said");
  require(allocated(dst, count) == (kind != cudaMemcpyDeviceToHost), "a copy's target is as said");
  if (kind == cudaMemcpyHostToDevice) usage().bytes_sent += count;
  enqueue(stream, [=] { std::memcpy(dst, src, count); });
  return cudaSuccess;
}
