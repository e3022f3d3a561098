#pragma once

// The parts of the CPU back end, a file each.

#include <memory>

#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

struct Resources {
  const Workers& workers;
  std::size_t memory;  ///< bytes of scratch space for each worker
};

std::unique_ptr<Embedder> make_embedder(const Plan& plan, Resources resources);
std::unique_ptr<Chain> make_chain(std::span<const Step> steps, Resources resources);
std::unique_ptr<VectorIndex> make_index(Rows rows, Metric metric, Resources resources);
std::unique_ptr<Aligner> make_aligner(Resources resources);
std::unique_ptr<Points> make_points(MatrixView<const float> points, Resources resources);

}  // namespace coverseek::cpu
