#include <cmath>
#include <functional>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/embedding.hpp"
#include "backend/cpu/multiply.hpp"
#include "backend/distance.hpp"

namespace coverseek::cpu {
namespace {

float squared_norm(const float* vector, std::size_t size) {
  return static_cast<float>(fixed_order_sum<Term::product>(vector, vector, size));
}

/// Applies one step to `rows`, in place. `spare` is scratch space.
using Kernel = std::function<void(Grid<float>& rows, Grid<float>& spare)>;

class CentredProduct {
 public:
  CentredProduct(std::span<const float> mean, const Matrix<float>& matrix)
      : mean_(mean.begin(), mean.end()),
        outputs_(matrix.rows()),
        panels_(std::make_shared<Panels<float>>(outputs_, mean.size())) {
    for (std::size_t i = 0; i < outputs_; ++i) panels_->set(i, matrix[i].data());
  }

  /// Leaves the products in `rows`, and the centred input in `spare`.
  void operator()(Grid<float>& rows, Grid<float>& spare) const {
    std::swap(rows, spare);
    for (std::size_t r = 0; r < spare.rows(); ++r) {
      std::transform(spare[r], spare[r] + mean_.size(), mean_.begin(), spare[r], std::minus());
    }
    rows.reshape(spare.rows(), panels_->columns());
    multiply(spare, *panels_, 0, rows);
    rows.narrow(outputs_);
  }

 private:
  std::vector<float> mean_;
  std::size_t outputs_;
  std::shared_ptr<Panels<float>> panels_;
};

Kernel kernel_for(const Normalize& step) {
  return [weights = std::make_shared<Grid<float>>(padded(step.weights)), gain = step.gain](
             Grid<float>& rows, Grid<float>&) { normalize(rows, *weights, gain); };
}

Kernel kernel_for(const Scale& step) {
  return [factors = step.factors](Grid<float>& rows, Grid<float>&) {
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      std::ranges::transform(factors, std::span(rows[r], factors.size()), rows[r],
                             std::multiplies());
    }
  };
}

Kernel kernel_for(const Project& step) { return CentredProduct(step.mean, step.matrix); }

Kernel kernel_for(const CentroidDistances& step) {
  std::vector<float> squares(step.matrix.rows());
  for (std::size_t i = 0; i < squares.size(); ++i) {
    squares[i] = squared_norm(step.matrix[i].data(), step.matrix.columns());
  }
  return [product = CentredProduct(step.mean, step.matrix), squares](Grid<float>& rows,
                                                                     Grid<float>& centred) {
    product(rows, centred);
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      const float square = squared_norm(centred[r], centred.columns());
      std::ranges::transform(squares, std::span(rows[r], squares.size()), rows[r],
                             [&](float other, float dot) {
                               return std::sqrt(std::max(square + other - 2 * dot, 0.0F));
                             });
    }
  };
}

class CpuChain final : public Chain {
 public:
  CpuChain(std::span<const Step> steps, const Workers& workers)
      : workers_(workers), dimensions_(output_dimensions(steps.back())), scratch_(workers.size()) {
    for (const Step& step : steps) {
      kernels_.push_back(std::visit([](const auto& kind) { return kernel_for(kind); }, step));
    }
  }

  Matrix<float> apply(MatrixView<const float> vectors) override {
    constexpr std::size_t block = 8 * tile_rows;
    Matrix<float> result(vectors.rows(), dimensions_);
    workers_.for_each(divide_up(vectors.rows(), block), [&](auto index, auto worker) {
      auto& [rows, spare] = scratch_[worker];
      const std::size_t first = index * block;
      rows.reshape(std::min(block, vectors.rows() - first), vectors.columns());
      for (std::size_t r = 0; r < rows.rows(); ++r) {
        std::fill(std::ranges::copy(vectors[first + r], rows[r]).out, rows[r + 1], 0.0F);
      }
      for (const Kernel& kernel : kernels_) kernel(rows, spare);
      for (std::size_t r = 0; r < rows.rows(); ++r) {
        std::copy_n(rows[r], dimensions_, result[first + r].data());
      }
    });
    return result;
  }

 private:
  const Workers& workers_;
  std::size_t dimensions_;
  std::vector<Kernel> kernels_;
  std::vector<std::pair<Grid<float>, Grid<float>>> scratch_;  // for each worker
};

}  // namespace

std::unique_ptr<Chain> CpuBackend::chain(std::span<const Step> steps) {
  return std::make_unique<CpuChain>(steps, workers);
}

}  // namespace coverseek::cpu
