#pragma once

// Training's work on labelled points. Every sum has a fixed order, so results repeat to the bit.

#include <cstdint>

#include "kernels/stream.hpp"

namespace coverseek::gpu {

struct CentroidProducts {
  DeviceMatrix<const float> points;
  DeviceMatrix<const float> centroids;
  DeviceSpan<const float> centroid_squares;
  DeviceMatrix<const float> products;  ///< points × centroids
};

struct Nearest {
  DeviceSpan<std::uint32_t> labels;
  DeviceSpan<float> squared_distances;
};

/// Finds each point's nearest centroid. The lowest label wins a tie.
void choose_centroids(const Stream& stream, const CentroidProducts& input, const Nearest& nearest);

struct SortedPoints {
  DeviceMatrix<const float> points;
  DeviceSpan<const std::uint32_t> labels;   ///< ascending
  DeviceSpan<const std::uint32_t> members;  ///< the point that each label belongs to
};

struct ClassSums {
  DeviceMatrix<double> sums;  ///< classes × dimensions
  DeviceSpan<std::uint32_t> sizes;
};

void add_to_classes(const Stream& stream, const SortedPoints& sorted, const ClassSums& classes);

/// The mean of an empty class is zero.
void divide_sums(const Stream& stream, const ClassSums& classes, DeviceMatrix<float> means);

/// residuals[i] = points[i] − means[labels[i]].
void subtract_means(const Stream& stream, DeviceMatrix<const float> points,
                    DeviceSpan<const std::uint32_t> labels, DeviceMatrix<const float> means,
                    DeviceMatrix<double> residuals);

void mirror_upper_triangle(const Stream& stream, DeviceMatrix<double> square);

}  // namespace coverseek::gpu
