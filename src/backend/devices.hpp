#pragma once

#include <cstddef>
#include <memory>

#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek {

/// `memory` is a worker's scratch bytes, which sets the size of tiles; 0 picks a good amount.
/// `workers` must outlive the back end.
std::unique_ptr<Backend> open_cpu(const Workers& workers, std::size_t memory = 0);

/// The distance between two tracks of segments × dimensions, as backend/segments.hpp defines it. It
/// is computed on this thread.
double track_distance(Metric metric, Reduction reduction, MatrixView<const float> query,
                      MatrixView<const float> track);

/// The version of the library that the CPU trains with, and the kernels that it runs.
std::string blas_description();

/// Loads the CUDA module, opens the GPU and checks it against the CPU, or throws `GpuError`.
/// `memory` is the budget in bytes; 0 takes most of what is free.
std::unique_ptr<Backend> open_gpu(const Workers& workers, std::size_t memory = 0);

/// Runs every operation on a tiny job, and throws if `backend` disagrees with `reference`.
void check_against(Backend& backend, Backend& reference);

}  // namespace coverseek

/// The one symbol that the CUDA module exports. The caller owns the result. Throws `GpuError`.
extern "C" __attribute__((visibility("default"))) coverseek::Backend* coverseek_open_cuda(
    const coverseek::Workers& workers, std::size_t memory);
