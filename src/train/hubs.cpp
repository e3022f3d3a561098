#include "base/eigen.hpp"
#include "train/fit.hpp"

namespace coverseek {

Normalize fit_hubs(MatrixView<const float> vectors) {
  constexpr double strength = 0.5;
  Eigen::VectorXd energies = Eigen::VectorXd::Zero(vectors.columns());
  for (std::size_t row = 0; row < vectors.rows(); ++row)
    energies += as_eigen(vectors[row]).cwiseAbs2().cast<double>();
  const double most = energies.maxCoeff();
  Normalize step;
  for (const double energy : energies) {
    step.weights.push_back(most > 0 ? static_cast<float>(1 - strength * energy / most) : 1);
  }
  return step;
}

}  // namespace coverseek
