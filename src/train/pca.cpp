#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {

Project fit_pca(Backend& backend, MatrixView<const float> vectors, std::size_t count) {
  const auto points = backend.points(vectors);
  const Matrix<float> mean = mean_of(*points, vectors.rows());
  Matrix<double> scatter = points->scatter(std::vector<std::uint32_t>(vectors.rows()), mean);
  return to_projection(mean, backend.eigenpairs(std::move(scatter), {}, count).vectors);
}

}  // namespace coverseek
