#pragma once

#include <cstddef>

#include "backend/cuda/device.hpp"
#include "backend/plan.hpp"
#include "kernels/magnitudes.hpp"
#include "kernels/shrink.hpp"

namespace coverseek::gpu {

/// From a batch's magnitudes to its sparse codes, in float16. The magnitudes, the atoms and the
/// activations are each scaled so that the largest possible value fits, which leaves the most room
/// for small ones. The scales cancel when a code is brought to unit length.
class Dictionary {
 public:
  /// `dictionary` is that of `plan`.
  Dictionary(Device& device, const Plan& plan, const Project& dictionary);

  /// The device memory that each window of a batch takes.
  static std::size_t window_bytes(const Project& dictionary);

  /// Room for the magnitudes of a batch.
  CentredMagnitudes magnitudes(std::size_t windows);
  /// Returns the activations, as atoms × windows.
  DeviceMatrix<const __half> project(const CentredMagnitudes& magnitudes);
  Codes shrink(DeviceMatrix<const __half> activations);

 private:
  Device& device_;
  float magnitude_scale_ = 1;
  float knee_ = 0;  ///< on the activations' scale
  DeviceBuffer<float> mean_buffer_;
  DeviceBuffer<__half> atoms_buffer_;
  DeviceSpan<const float> mean_;
  DeviceMatrix<const __half> atoms_;
  DeviceBuffer<__half> magnitudes_;
  DeviceBuffer<__half> activations_;
  DeviceBuffer<float> inverse_lengths_;
};

}  // namespace coverseek::gpu
