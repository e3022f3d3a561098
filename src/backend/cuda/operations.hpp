#pragma once

// The parts of the CUDA back end. `Backend` gives their contracts.

#include <cstddef>
#include <memory>
#include <span>

#include "backend/backend.hpp"
#include "backend/cuda/device.hpp"

namespace coverseek::gpu {

std::unique_ptr<Embedder> make_embedder(Device& device, const Plan& plan);
std::unique_ptr<Chain> make_chain(Device& device, std::span<const Step> steps);
std::unique_ptr<VectorIndex> make_index(Device& device, Rows rows, Metric metric);
std::unique_ptr<Aligner> make_aligner(Device& device);
std::unique_ptr<Points> make_points(Device& device, MatrixView<const float> points);

}  // namespace coverseek::gpu
