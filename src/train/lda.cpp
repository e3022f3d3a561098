#include "backend/distance.hpp"
#include "base/eigen.hpp"
#include "base/fail.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {
namespace {

/// Keeps a singular covariance solvable, as when an atom's median is zero in every track.
constexpr double least_shrinkage = 1e-9;

struct Classes {
  const Labels& labels;
  std::vector<double> sizes;
  Matrix<float> means;
  double freedom;  ///< the degrees of freedom: rows less classes
};

/// The shrinkage of Ledoit and Wolf (2004): the estimated squared error of the covariance, over its
/// squared distance from a multiple of the identity. A class of n rows has only n − 1 independent
/// residuals, which the factor n / (n − 1) corrects for.
double ledoit_wolf(MatrixView<const float> vectors, const Classes& classes,
                   const auto& covariance) {
  double fourth_moment = 0;
  for (std::size_t i = 0; i < vectors.rows(); ++i) {
    const std::uint32_t label = classes.labels.of_row[i];
    const double size = classes.sizes[label];
    if (size < 2) continue;
    const double square = fixed_order_sum<Term::squared_difference>(
        vectors[i].data(), classes.means[label].data(), vectors.columns());
    fourth_moment += square * square * size / (size - 1) / classes.freedom;
  }
  const double energy = covariance.squaredNorm();
  const double distance =
      energy - static_cast<double>(covariance.rows()) * std::pow(covariance.diagonal().mean(), 2);
  if (classes.freedom < 2 || distance <= 0) return 1;
  return std::clamp((fourth_moment - energy) / (classes.freedom - 1) / distance, 0.0, 1.0);
}

/// Σ size·(class mean − mean)·(class mean − mean)ᵀ.
Matrix<double> between_scatter(Backend& backend, const Classes& classes,
                               const Matrix<float>& mean) {
  Matrix<float> offsets = classes.means;
  for (std::size_t label = 0; label < offsets.rows(); ++label) {
    const auto weight = static_cast<float>(std::sqrt(classes.sizes[label]));
    as_eigen(offsets[label]) = weight * (as_eigen(offsets[label]) - as_eigen(mean[0]));
  }
  return backend.points(offsets)->scatter(std::vector<std::uint32_t>(offsets.rows()),
                                          Matrix<float>(1, offsets.columns()));
}

}  // namespace

Project fit_lda(Backend& backend, MatrixView<const float> vectors, const Labels& labels,
                std::size_t count, std::optional<double> shrinkage) {
  const auto points = backend.points(vectors);
  Classes classes{labels, std::vector<double>(labels.classes),
                  points->class_means(labels.of_row, labels.classes),
                  static_cast<double>(vectors.rows() - labels.classes)};
  for (const std::uint32_t label : labels.of_row) ++classes.sizes[label];

  Matrix<double> within = points->scatter(labels.of_row, classes.means);
  auto covariance = as_eigen(within);
  covariance /= classes.freedom;
  const double target = covariance.diagonal().mean();
  if (target == 0) fail("LDA has nothing to learn from: the tracks of each clique are identical");

  const double amount = shrinkage ? *shrinkage : ledoit_wolf(vectors, classes, covariance);
  const double weight = std::max(amount, least_shrinkage);
  covariance *= 1 - weight;
  covariance.diagonal().array() += weight * target;

  const Matrix<float> mean = mean_of(*points, vectors.rows());
  const Eigenpairs pairs =
      backend.eigenpairs(between_scatter(backend, classes, mean), std::move(within), count);
  return to_projection(mean, pairs.vectors);
}

}  // namespace coverseek
