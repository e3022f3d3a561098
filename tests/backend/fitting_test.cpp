// PCA, k-means and LDA on data whose answers are known. The tests of the program compare them with
// scikit-learn too.

#include "backend/distance.hpp"
#include "support/backends.hpp"
#include "support/samples.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {
namespace {

class Fitting : public BackendTest {
 protected:
  Random random{4};
  Runtime runtime{{.threads = 1}};
};

TEST_P(Fitting, PcaFindsTheWidestAxes) {
  Matrix<float> data = normal_matrix(400, 6, random, 1, 50);
  for (std::size_t i = 0; i < data.rows(); ++i) {
    data[i][4] *= 100;
    data[i][1] *= 10;
  }
  const Project pca = fit_pca(*backend, data, 2);
  EXPECT_NEAR(pca.matrix[0][4], 1, 1e-3);
  EXPECT_NEAR(pca.matrix[1][1], 1, 1e-3);
  EXPECT_NEAR(pca.mean[0], 50, 0.2);
}

TEST_P(Fitting, KmeansFindsSeparateClustersEveryTimeAlike) {
  const auto centres = normal_matrix(12, 5, random, 30);
  Matrix<float> data = normal_matrix(240, 5, random, 0.1);
  for (std::size_t i = 0; i < data.rows(); ++i) {
    std::ranges::transform(data[i], centres[i % 12], data[i].begin(), std::plus());
  }
  Random again = random;
  const Matrix<float> centroids = fit_kmeans(*backend, data, 12, random, runtime);
  EXPECT_LT(std::ranges::max(backend->points(centres)->assign(centroids).squared_distances), 0.02);
  EXPECT_EQ(fit_kmeans(*backend, data, 12, again, runtime), centroids);
}

TEST_P(Fitting, KmeansLeavesNoClusterEmpty) {
  Matrix<float> data(9, 1);
  for (std::size_t i = 0; i < data.rows(); ++i) data[i][0] = i < 4 ? -1 : 2;
  const Matrix<float> centroids = fit_kmeans(*backend, data, 6, random, runtime);
  for (const float centroid : centroids.values()) EXPECT_TRUE(centroid == -1 || centroid == 2);
}

TEST_P(Fitting, LdaIgnoresNoiseAndWhitensWithinClasses) {
  Labels labels{{}, 30};
  Matrix<float> data = normal_matrix(300, 4, random);
  for (std::size_t i = 0; i < data.rows(); ++i) {
    labels.of_row.push_back(i % 30);
    data[i][0] *= 1000;
    data[i][2] = data[i][2] / 2 + float(i % 30);
    data[i][3] = 7;  // makes the covariance singular
  }
  const Project lda = fit_lda(*backend, data, labels, 2, 0.0);
  EXPECT_NEAR(lda.matrix[0][2], 2, 0.2);
  EXPECT_NEAR(lda.matrix[0][0], 0, 2e-4);

  const Matrix<float> projected = apply_step(*backend, lda, data);
  const auto points = backend->points(projected);
  const Matrix<double> within =
      points->scatter(labels.of_row, points->class_means(labels.of_row, 30));
  EXPECT_LT(relative_error(within.values(), std::vector{270.0, 0.0, 0.0, 270.0}), 2e-3);
}

ON_EVERY_BACKEND(Fitting);

}  // namespace
}  // namespace coverseek
