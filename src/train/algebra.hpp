#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "backend/backend.hpp"

namespace coverseek {

inline Matrix<float> apply_step(Backend& backend, const Step& step,
                                MatrixView<const float> vectors) {
  return backend.chain({&step, 1})->apply(vectors);
}

/// The mean of all `count` points, as a matrix of one row.
inline Matrix<float> mean_of(Points& points, std::size_t count) {
  return points.class_means(std::vector<std::uint32_t>(count), 1);
}

/// Makes eigenvectors the rows of a projection. A solver may return either sign, so each is flipped
/// if need be to make its entry of largest magnitude positive.
inline Project to_projection(const Matrix<float>& mean, const Matrix<double>& vectors) {
  Project project{{mean[0].begin(), mean[0].end()}, {vectors.rows(), vectors.columns()}};
  for (std::size_t i = 0; i < vectors.rows(); ++i) {
    const double largest = std::ranges::max(vectors[i], {}, [](double x) { return std::abs(x); });
    std::ranges::transform(vectors[i], project.matrix[i].begin(),
                           [&](double x) { return static_cast<float>(largest < 0 ? -x : x); });
  }
  return project;
}

}  // namespace coverseek
