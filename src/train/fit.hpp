#pragma once

// The parts of a model that are fitted to data. Each has a source file of its own.

#include <optional>

#include "backend/backend.hpp"
#include "base/random.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

/// The `count` principal components, as orthonormal rows, largest variance first.
Project fit_pca(Backend& backend, MatrixView<const float> vectors, std::size_t count);

/// `count` centroids, each the mean of a cluster that is not empty. `vectors` must be centred, and
/// there must be at least `count` of them.
Matrix<float> fit_kmeans(Backend& backend, MatrixView<const float> vectors, std::size_t count,
                         Random& random, const Runtime& runtime);

struct Labels {
  std::vector<std::uint32_t> of_row;
  std::size_t classes = 0;  ///< none is empty, and at least one has two rows
};

/// The `count` directions that best separate the classes, scaled so that the within-class
/// covariance becomes the identity. That covariance is first moved toward a multiple of the
/// identity: by `shrinkage` in 0..1, or else by Ledoit and Wolf's estimate.
Project fit_lda(Backend& backend, MatrixView<const float> vectors, const Labels& labels,
                std::size_t count, std::optional<double> shrinkage);

/// A hub is a vector that is near to many others because it points along the directions of most
/// variance. This step gives such vectors a little more than unit length, which moves them away
/// from all others. `vectors` must be centred, and their dimensions uncorrelated.
Normalize fit_hubs(MatrixView<const float> vectors);

/// Draws `count` of the tracks' windows, or all if there are no more. Each is a row of distinct
/// coefficients, as the dictionary of `plan` will see them.
Matrix<float> sample_windows(Backend& backend, const Plan& plan, std::span<const Chroma> tracks,
                             std::size_t count, Random& random);

/// PCA of the windows, then k-means, folded into one projection. The atoms are the centroids.
Project fit_dictionary(Backend& backend, Matrix<float> windows, const Recipe& recipe,
                       Random& random, const Runtime& runtime);

}  // namespace coverseek
