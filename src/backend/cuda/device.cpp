#include "backend/cuda/device.hpp"

#include <algorithm>

#include "backend/cuda/tuning.hpp"
#include "base/fail.hpp"

namespace coverseek::gpu {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

cudaDeviceProp first_gpu() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "name its driver");
  if (driver == 0) fail<NoGpu>("no NVIDIA driver is installed");

  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail<GpuError>("the NVIDIA driver supports CUDA {}, and this build needs {}",
                   version_text(driver), version_text(CUDART_VERSION));
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    fail<NoGpu>("the NVIDIA driver finds no GPU");
  }
  check(status, "start");

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "describe itself");
  if (properties.major * 10 + properties.minor < 75) {
    fail<GpuError>("{} has compute capability {}.{}, and coverseek needs 7.5 (Turing) or newer",
                   properties.name, properties.major, properties.minor);
  }
  return properties;
}

}  // namespace

Device::Device(const Workers& workers, std::size_t memory)
    : workers_(workers), memory_(memory), properties_(first_gpu()) {}

std::string Device::description() const {
  return fmt::format("{}, compute capability {}.{}, {} multiprocessors, {} MiB, CUDA {}",
                     properties_.name, properties_.major, properties_.minor, multiprocessors(),
                     properties_.totalGlobalMem >> 20, version_text(CUDART_VERSION));
}

Claim Device::claim(double share, std::size_t most) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure its memory");
  // Other programs come and go, so the budget is set again whenever nothing has a part of it.
  if (claimed_ == 0) {
    budget_ =
        memory_ > 0
            ? std::min(memory_, free)
            : static_cast<std::size_t>(tuning::share_of_free_memory * static_cast<double>(free));
  }
  const auto unclaimed = static_cast<double>(std::min(budget_ - claimed_, free));
  return {claimed_, std::min(static_cast<std::size_t>(share * unclaimed), most)};
}

const Blas& Device::blas() {
  if (!blas_) blas_.emplace(stream_);
  return *blas_;
}

}  // namespace coverseek::gpu
