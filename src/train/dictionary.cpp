#include "backend/spectrum.hpp"
#include "base/eigen.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {

Matrix<float> sample_windows(Backend& backend, const Plan& plan, std::span<const Chroma> tracks,
                             std::size_t count, Random& random) {
  std::size_t total = 0;
  for (const Chroma track : tracks) total += plan.windows(track.size());

  // Each window is embedded as a track of its own.
  std::vector<Chroma> windows;
  auto track = tracks.begin();
  std::size_t passed = 0;
  for (const std::size_t window : random.sample(count, total)) {
    while (window >= passed + plan.windows(track->size())) passed += plan.windows(track++->size());
    windows.push_back(track->subspan((window - passed) * plan.hop, plan.window));
  }
  const Plan single{
      .window = plan.window, .power = plan.power, .gain = plan.gain, .pool = Pool::mean};
  return backend.embedder(single)->embed(windows);
}

Project fit_dictionary(Backend& backend, Matrix<float> windows, const Recipe& recipe,
                       Random& random, const Runtime& runtime) {
  // These weights give the distinct coefficients the norms and distances of the full transform.
  std::vector<float> counts = multiplicities(recipe.window);
  const Eigen::VectorXf weights = as_eigen(std::span(counts)).cwiseSqrt();
  as_eigen(windows) *= weights.asDiagonal();

  Project pca = fit_pca(backend, windows, recipe.components.value);
  windows = apply_step(backend, pca, windows);
  const Matrix<float> atoms = fit_kmeans(backend, windows, recipe.atoms.value, random, runtime);

  // atoms · basis · (weights·x − mean) = (atoms · basis · weights) · (x − mean / weights)
  Project to_coefficients{std::vector<float>(atoms.columns()), {counts.size(), atoms.columns()}};
  as_eigen(to_coefficients.matrix) = as_eigen(pca.matrix).transpose();
  Project dictionary{pca.mean, apply_step(backend, to_coefficients, atoms)};
  as_eigen(dictionary.matrix) *= weights.asDiagonal();
  as_eigen(std::span(dictionary.mean)).array() /= weights.array();
  return dictionary;
}

}  // namespace coverseek
