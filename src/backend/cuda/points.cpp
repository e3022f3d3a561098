#include <algorithm>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device_rows.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/classes.hpp"
#include "kernels/sort.hpp"
#include "kernels/vectors.hpp"

namespace coverseek::gpu {
namespace {

/// Half of the budget is for the points, and an eighth for each operation's work on a tile.
class CudaPoints final : public Points {
 public:
  CudaPoints(Device& device, MatrixView<const float> points)
      : device_(device),
        claim_(device.claim(tuning::index_share)),
        budget_(claim_.bytes()),
        pointers_(row_pointers(points)),
        points_(device, {pointers_, points.columns()}, 0, budget_ / 2),
        labels_(device),
        labels_out_(device),
        distances_out_(device) {}

  Assignment assign(MatrixView<const float> host_centroids) override {
    const auto centroids = device_.upload(host_centroids, means_);
    const auto squares = squares_.span(centroids.rows());
    squared_lengths(stream(), centroids, squares);

    Assignment assignment{std::vector<std::uint32_t>(points_.size()),
                          std::vector<float>(points_.size())};
    labels_out_.start(assignment.labels);
    distances_out_.start(assignment.squared_distances);
    for_each_tile((centroids.rows() + 2) * sizeof(float), [&](std::size_t, const auto& tile) {
      const auto products = products_.matrix(tile.rows(), centroids.rows());
      device_.blas().row_products(tile, centroids, products);
      const Nearest nearest{nearest_.span(tile.rows()), distances_.span(tile.rows())};
      choose_centroids(stream(), {tile, centroids, squares, products}, nearest);
      labels_out_.append(nearest.labels);
      distances_out_.append(nearest.squared_distances);
    });
    labels_out_.finish();
    distances_out_.finish();
    return assignment;
  }

  Matrix<float> class_means(std::span<const std::uint32_t> labels, std::size_t classes) override {
    const ClassSums sums{sums_.matrix(classes, points_.dimensions()), sizes_.span(classes)};
    stream().zero(sums.sums.values());
    stream().zero(sums.sizes);
    // Two uploads of the labels, the members, and the sort's copy of both.
    for_each_tile(6 * sizeof(std::uint32_t), [&](std::size_t first, const auto& tile) {
      const auto sorted = labels_.send(labels.subspan(first, tile.rows()));
      const auto members = members_.span(tile.rows());
      sort_labels(stream(), sorted, members, sort_memory_);
      add_to_classes(stream(), {tile, sorted, members}, sums);
    });

    const auto means = means_.matrix(classes, points_.dimensions());
    divide_sums(stream(), sums, means);
    Matrix<float> result(classes, points_.dimensions());
    device_.download(means.values(), result.values());
    return result;
  }

  Matrix<double> scatter(std::span<const std::uint32_t> labels,
                         MatrixView<const float> host_means) override {
    const std::size_t dimensions = points_.dimensions();
    const auto means = device_.upload(host_means, means_);
    const auto sum = sums_.matrix(dimensions, dimensions);
    stream().zero(sum.values());
    for_each_tile((dimensions + 1) * sizeof(double), [&](std::size_t first, const auto& tile) {
      const auto residuals = residuals_.matrix(tile.rows(), dimensions);
      subtract_means(stream(), tile, labels_.send(labels.subspan(first, tile.rows())), means,
                     residuals);
      device_.blas().add_outer_products(residuals, sum);
    });

    mirror_upper_triangle(stream(), sum);
    Matrix<double> result(dimensions, dimensions);
    device_.download(sum.values(), result.values());
    return result;
  }

 private:
  [[nodiscard]] const Stream& stream() const { return device_.stream(); }

  /// Calls `visit(first, points)` for tiles whose work takes `work_bytes` a point.
  void for_each_tile(std::size_t work_bytes, const auto& visit) {
    const std::size_t limit = std::min(
        points_.tile_limit(), fitting(std::min(budget_ / 8, tuning::product_bytes), work_bytes));
    for (std::size_t first = 0; first < points_.size(); first += limit) {
      visit(first, points_.tile(first, std::min(limit, points_.size() - first)));
    }
  }

  Device& device_;
  Claim claim_;
  std::size_t budget_;
  std::vector<const float*> pointers_;
  DeviceRows points_;
  Uploader<std::uint32_t> labels_;
  DeviceBuffer<float> means_;
  DeviceBuffer<double> sums_;

  DeviceBuffer<float> squares_;
  DeviceBuffer<float> products_;
  DeviceBuffer<std::uint32_t> nearest_;
  DeviceBuffer<float> distances_;
  Downloader<std::uint32_t> labels_out_;
  Downloader<float> distances_out_;

  DeviceBuffer<std::uint32_t> sizes_;
  DeviceBuffer<std::uint32_t> members_;
  SortMemory sort_memory_;

  DeviceBuffer<double> residuals_;
};

}  // namespace

std::unique_ptr<Points> CudaBackend::points(MatrixView<const float> points) {
  return std::make_unique<CudaPoints>(device_, points);
}

}  // namespace coverseek::gpu
