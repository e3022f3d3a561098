#pragma once

#include <cusolverDn.h>

#include "backend/backend.hpp"
#include "backend/cuda/device.hpp"

namespace coverseek::gpu {

/// Each operation is defined in a file of its own.
class CudaBackend final : public Backend {
 public:
  CudaBackend(const Workers& workers, std::size_t memory) : device_(workers, memory) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override { return device_.description(); }
  std::unique_ptr<Embedder> embedder(const Plan& plan) override;
  std::unique_ptr<Chain> chain(std::span<const Step> steps) override;
  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override;
  std::unique_ptr<VectorIndex> segment_index(Rows tracks, Metric metric,
                                             Reduction reduction) override;
  std::unique_ptr<SequenceIndex> sequence_index(TrackSections tracks) override;
  std::unique_ptr<Points> points(MatrixView<const float> points) override;
  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override;

 private:
  std::unique_ptr<Embedder> network_embedder(const Network& network);

  Device device_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;  ///< started at first use
};

}  // namespace coverseek::gpu
