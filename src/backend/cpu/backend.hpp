#pragma once

#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

/// Each method that makes an object is defined in the file of that object's class.
struct CpuBackend final : Backend {
  CpuBackend(const Workers& threads, std::size_t bytes) : workers(threads), memory(bytes) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string description() const override;
  std::unique_ptr<Embedder> embedder(const Plan& plan) override;
  std::unique_ptr<Chain> chain(std::span<const Step> steps) override;
  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override;
  std::unique_ptr<VectorIndex> segment_index(Rows tracks, Metric metric,
                                             Reduction reduction) override;
  std::unique_ptr<SequenceIndex> sequence_index(TrackSections tracks) override;
  std::unique_ptr<Points> points(MatrixView<const float> points) override;
  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override;

  std::unique_ptr<Embedder> network_embedder(const Network& network);

  const Workers& workers;
  std::size_t memory;  ///< bytes of scratch space for each worker
};

}  // namespace coverseek::cpu
