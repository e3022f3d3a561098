#include <algorithm>

#include "backend/cpu/algebra.hpp"
#include "backend/cpu/backend.hpp"

namespace coverseek::cpu {
namespace {

class CpuPoints final : public Points {
 public:
  CpuPoints(MatrixView<const float> points, CpuBackend& backend)
      : points_(points), backend_(backend) {}

  Assignment assign(MatrixView<const float> centroids) override {
    const auto rows = row_pointers(centroids);
    const auto queries = row_pointers(points_);
    const Matrix<Neighbour> nearest =
        backend_.index({rows, centroids.columns()}, Metric::euclidean)
            ->nearest({queries, points_.columns()}, 1, {});
    Assignment assignment;
    for (const auto& [distance, row] : nearest.values()) {
      assignment.labels.push_back(row);
      assignment.squared_distances.push_back(static_cast<float>(distance * distance));
    }
    return assignment;
  }

  Matrix<float> class_means(std::span<const std::uint32_t> labels, std::size_t classes) override {
    std::vector<std::vector<std::size_t>> members(classes);
    for (std::size_t i = 0; i < labels.size(); ++i) members[labels[i]].push_back(i);
    Matrix<float> means(classes, points_.columns());
    backend_.workers.for_each(classes, [&](std::size_t label, std::size_t) {
      std::vector<double> sum(points_.columns());
      for (const std::size_t i : members[label]) {
        std::ranges::transform(sum, points_[i], sum.begin(), std::plus());
      }
      const auto count = static_cast<double>(std::max<std::size_t>(members[label].size(), 1));
      std::ranges::transform(sum, means[label].begin(),
                             [&](double value) { return static_cast<float>(value / count); });
    });
    return means;
  }

  Matrix<double> scatter(std::span<const std::uint32_t> labels,
                         MatrixView<const float> means) override {
    return algebra().scatter(points_, labels, means, backend_.workers);
  }

 private:
  MatrixView<const float> points_;
  CpuBackend& backend_;
};

}  // namespace

std::unique_ptr<Points> CpuBackend::points(MatrixView<const float> points) {
  return std::make_unique<CpuPoints>(points, *this);
}

}  // namespace coverseek::cpu
