#pragma once

// A model as arithmetic: all that a back end needs to turn beat chroma into vectors.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "backend/network.hpp"
#include "coverseek/matrix.hpp"
#include "coverseek/recipe.hpp"

namespace coverseek {

/// y = x / √(Σ weight·x²), and zero stays zero. With a gain above 0, y = log(1 + gain·y) follows,
/// mirrored for a negative y.
struct Normalize {
  std::vector<float> weights;
  float gain = 0;
};

/// y = factor·x, value by value.
struct Scale {
  std::vector<float> factors;
};

/// y[i] = matrix[i] · (x − mean).
struct Project {
  std::vector<float> mean;
  Matrix<float> matrix;  ///< outputs × inputs
};

/// y[i] = ‖(x − mean) − matrix[i]‖: the distances to centroids that are stored less their mean.
struct CentroidDistances {
  std::vector<float> mean;
  Matrix<float> matrix;  ///< outputs × inputs
};

using Step = std::variant<Normalize, Scale, Project, CentroidDistances>;

std::size_t output_dimensions(const Step& step);

/// From a track to its pooled vector, and on through `chain`.
struct Plan {
  /// Whether a track loses its silent ends and is repeated to fill a window. The caller does this,
  /// and a back end ignores it.
  bool repeat = false;
  std::size_t window = 0;  ///< beats
  std::size_t hop = 1;
  double power = 1;
  /// Above 0, each window's magnitudes go through `Normalize{multiplicities(window), gain}`.
  float gain = 0;
  /// Projects each window onto the atoms. Each activation is then moved toward zero by `knee`, and
  /// the window is scaled to unit length: that is its sparse code.
  std::optional<Project> dictionary;
  float knee = 0;
  Pool pool = Pool::median;
  std::vector<Step> chain;
  /// If set, this takes the place of all the above but `window`, which is its `step_beats`.
  std::shared_ptr<const Network> network;

  static Plan of(std::shared_ptr<const Network> network) {
    return {.window = network->step_beats(), .network = std::move(network)};
  }

  /// How many windows fit in a track of at least `window` beats.
  [[nodiscard]] std::size_t windows(std::size_t beats) const { return (beats - window) / hop + 1; }
  [[nodiscard]] std::size_t pooled_dimensions() const;
  [[nodiscard]] std::size_t dimensions() const;
  /// This plan without its chain. That is the costly part, which several models may have in common.
  [[nodiscard]] Plan pooling() const {
    Plan plan = *this;
    plan.chain.clear();
    return plan;
  }
};

}  // namespace coverseek
