#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "backend/cuda/device.hpp"
#include "backend/plan.hpp"

namespace coverseek::gpu {

/// A chain's steps, with their parameters on the device.
class Steps {
 public:
  Steps(Device& device, std::span<const Step> steps);
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;

  /// The device memory that the steps' outputs take for each vector.
  static std::size_t vector_bytes(std::span<const Step> steps);

  /// Overwrites `vectors`, whose rows have no padding. The result lasts until the next call.
  DeviceMatrix<float> apply(DeviceMatrix<float> vectors);

 private:
  using Function = std::function<DeviceMatrix<float>(DeviceMatrix<float>)>;

  Function prepare(const Normalize& step);
  Function prepare(const Scale& step);
  Function prepare(const Project& step);
  Function prepare(const CentroidDistances& step);

  /// Centres its input in place, and multiplies it with the rows of `matrix`.
  Function projection(std::span<const float> mean, DeviceMatrix<const float> matrix);
  DeviceBuffer<float>& new_buffer() { return buffers_.emplace_back(); }

  Device& device_;
  std::deque<DeviceBuffer<float>> buffers_;
  std::vector<Function> functions_;
};

}  // namespace coverseek::gpu
