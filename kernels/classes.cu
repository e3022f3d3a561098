#include <climits>

#include "kernels/classes.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// A warp for each point. The nearest centroid c is the one with the least ‖c‖² − 2·x·c.
__global__ void choose_kernel(CentroidProducts input, Nearest nearest) {
  const std::size_t point = warp_item();
  if (point >= input.points.rows()) return;

  const DeviceSpan<const float> products = input.products[point];
  float best = INFINITY;
  int label = 0;
  for (unsigned c = lane(); c < products.size(); c += warp_size) {
    const float score = fmaf(-2.0F, products[c], input.centroid_squares[c]);
    if (score < best) {
      best = score;
      label = static_cast<int>(c);
    }
  }
  label = warp_min(best == warp_min(best) ? label : INT_MAX);

  // The distance is computed directly, as ‖x‖² + score would cancel the digits of a small one.
  const DeviceSpan<const float> x = input.points[point];
  const DeviceSpan<const float> centroid = input.centroids[label];
  float square = 0;
  for (std::size_t i = lane(); i < x.size(); i += warp_size) {
    square = fmaf(x[i] - centroid[i], x[i] - centroid[i], square);
  }
  square = warp_sum(square);
  if (lane() == 0) {
    nearest.labels[point] = label;
    nearest.squared_distances[point] = square;
  }
}

/// A thread for each sum, which adds the class's points in their order.
__global__ void add_kernel(SortedPoints sorted, ClassSums classes) {
  const std::size_t dimensions = classes.sums.columns();
  if (thread_item() >= classes.sums.rows() * dimensions) return;
  const auto label = static_cast<std::uint32_t>(thread_item() / dimensions);
  const std::size_t column = thread_item() % dimensions;

  const std::size_t first = lower_bound(sorted.labels, label);
  const std::size_t end = lower_bound(sorted.labels, label + 1);
  double sum = classes.sums[label][column];
#pragma unroll 8
  for (std::size_t i = first; i < end; ++i) sum += sorted.points[sorted.members[i]][column];
  classes.sums[label][column] = sum;
  if (column == 0) classes.sizes[label] += static_cast<std::uint32_t>(end - first);
}

// The remaining kernels have a warp for each row.

__global__ void divide_kernel(ClassSums classes, DeviceMatrix<float> means) {
  const std::size_t label = warp_item();
  if (label >= means.rows()) return;
  const std::uint32_t size = classes.sizes[label];
  for (std::size_t i = lane(); i < means.columns(); i += warp_size) {
    means[label][i] = size > 0 ? static_cast<float>(classes.sums[label][i] / size) : 0;
  }
}

__global__ void residuals_kernel(DeviceMatrix<const float> points,
                                 DeviceSpan<const std::uint32_t> labels,
                                 DeviceMatrix<const float> means, DeviceMatrix<double> residuals) {
  const std::size_t point = warp_item();
  if (point >= points.rows()) return;
  const DeviceSpan<const float> mean = means[labels[point]];
  for (std::size_t i = lane(); i < points.columns(); i += warp_size) {
    residuals[point][i] = double{points[point][i]} - mean[i];
  }
}

__global__ void mirror_kernel(DeviceMatrix<double> square) {
  const std::size_t row = warp_item();
  if (row >= square.rows()) return;
  for (std::size_t i = lane(); i < row; i += warp_size) square[row][i] = square[i][row];
}

}  // namespace

void choose_centroids(const Stream& stream, const CentroidProducts& input, const Nearest& nearest) {
  launch(choose_kernel, warp_each(input.points.rows()), stream, input, nearest);
}

void add_to_classes(const Stream& stream, const SortedPoints& sorted, const ClassSums& classes) {
  launch(add_kernel, thread_each(classes.sums.rows() * classes.sums.columns()), stream, sorted,
         classes);
}

void divide_sums(const Stream& stream, const ClassSums& classes, DeviceMatrix<float> means) {
  launch(divide_kernel, warp_each(means.rows()), stream, classes, means);
}

void subtract_means(const Stream& stream, DeviceMatrix<const float> points,
                    DeviceSpan<const std::uint32_t> labels, DeviceMatrix<const float> means,
                    DeviceMatrix<double> residuals) {
  launch(residuals_kernel, warp_each(points.rows()), stream, points, labels, means, residuals);
}

void mirror_upper_triangle(const Stream& stream, DeviceMatrix<double> square) {
  launch(mirror_kernel, warp_each(square.rows()), stream, square);
}

}  // namespace coverseek::gpu
