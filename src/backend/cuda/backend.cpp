#include <optional>

#include "backend/cuda/operations.hpp"
#include "backend/cuda/solver.hpp"
#include "backend/devices.hpp"

namespace coverseek::gpu {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Workers& workers, std::size_t memory) : device_(workers, memory) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override { return device_.description(); }

  std::unique_ptr<Embedder> embedder(const Plan& plan) override {
    return make_embedder(device_, plan);
  }
  std::unique_ptr<Chain> chain(std::span<const Step> steps) override {
    return make_chain(device_, steps);
  }
  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override {
    return make_index(device_, rows, metric);
  }
  std::unique_ptr<Aligner> aligner() override { return make_aligner(device_); }
  std::unique_ptr<Points> points(MatrixView<const float> points) override {
    return make_points(device_, points);
  }

  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override {
    if (!solver_) solver_.emplace(device_);
    return solver_->eigenpairs(a, b, count);
  }

 private:
  Device device_;
  std::optional<Solver> solver_;
};

}  // namespace
}  // namespace coverseek::gpu

coverseek::Backend* coverseek_open_cuda(const coverseek::Workers& workers, std::size_t memory) {
  return std::make_unique<coverseek::gpu::CudaBackend>(workers, memory).release();
}
