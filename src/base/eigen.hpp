#pragma once

// Our matrices and spans as Eigen's, with no copy.

#include <Eigen/Core>
#include <span>

#include "coverseek/matrix.hpp"

namespace coverseek {

template <class T>
auto as_eigen(Matrix<T>& matrix) {
  return Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>::Map(
      matrix.data(), matrix.rows(), matrix.columns());
}

/// As a column.
template <class T>
auto as_eigen(std::span<T> values) {
  return Eigen::VectorX<std::remove_const_t<T>>::Map(values.data(), values.size());
}

}  // namespace coverseek
