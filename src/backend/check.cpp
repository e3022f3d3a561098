#include <algorithm>
#include <cmath>
#include <string_view>

#include "backend/devices.hpp"
#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"

namespace coverseek {
namespace {

struct SameOnBoth {
  Backend& backend;
  Backend& reference;

  /// Runs `job` on both back ends. Its numbers may differ by `tolerance`, relative L2.
  template <class Job>
  void operator()(std::string_view what, double tolerance, Job job) const {
    const auto actual = job(backend);
    const auto expected = job(reference);
    double error = actual.size() == expected.size() ? 0 : INFINITY;
    double norm = 0;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
      error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      norm += expected[i] * expected[i];
    }
    if (!(error <= tolerance * tolerance * norm)) {
      fail<GpuError>("the GPU disagrees with the CPU on {} (relative error {:.2g}, limit {:.2g})",
                     what, std::sqrt(error / norm), tolerance);
    }
  }
};

template <class Range>
std::vector<double> numbers(const Range& values) {
  return {values.begin(), values.end()};
}

Matrix<float> random_matrix(std::size_t rows, std::size_t columns, Random& random) {
  Matrix<float> matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(random.between(-1, 1));
  return matrix;
}

void check_embedding(const SameOnBoth& compare, Random& random) {
  std::vector<Beat> beats(280);
  for (Beat& beat : beats) {
    for (auto& bin : beat) bin = static_cast<std::uint16_t>(random.bits());
  }
  const Chroma tracks[] = {Chroma(beats).first(133), Chroma(beats).subspan(133)};
  Plan plan{.window = 128, .hop = 4, .power = 1.96, .gain = 5, .pool = Pool::mean};
  const auto embed = [&](Backend& on) {
    return numbers(on.embedder(plan)->embed(tracks).values());
  };
  compare("Fourier magnitudes", 1e-4, embed);
  plan = {.window = 75, .power = 1.96, .gain = 5};
  compare("medians", 1e-4, embed);

  const std::size_t size = coefficient_count(plan.window);
  plan.dictionary = Project{std::vector<float>(size, 0.1F), random_matrix(40, size, random)};
  plan.knee = 0.2F;
  plan.chain = {CentroidDistances{std::vector<float>(40), random_matrix(9, 40, random)},
                Project{std::vector<float>(9, 3.8F), random_matrix(9, 9, random)}};
  compare("sparse codes", 3e-3, embed);
}

void check_search(const SameOnBoth& compare, const Matrix<float>& vectors) {
  const auto pointers = row_pointers(vectors);
  const Rows rows{pointers, vectors.columns()};
  // A GPU keeps a short list in shared memory and a long one in global memory. Both are tested.
  using Case = std::pair<Metric, std::size_t>;
  for (const Case& job :
       {Case(Metric::euclidean, 4), Case(Metric::cosine, 4), Case(Metric::euclidean, 1000)}) {
    compare("search", 0, [&](Backend& on) {
      const auto index = on.index(rows, job.first);
      const Rows queries = rows.slice(0, job.second > 4 ? 1 : 5);
      const Matrix<Neighbour> nearest = index->nearest(queries, job.second, {});
      std::vector<double> answers;
      Radii radii;
      for (std::size_t q = 0; q < nearest.rows(); ++q) {
        for (const Neighbour& neighbour : nearest[q]) {
          answers.insert(answers.end(), {neighbour.distance, static_cast<double>(neighbour.row)});
        }
        for (const Neighbour& neighbour : nearest[q].first(4))
          radii.values.push_back(1.25 * neighbour.distance);
        radii.starts.push_back(radii.values.size());
      }
      for (const auto count : index->count_within(queries, radii)) answers.push_back(count);
      return answers;
    });
  }
}

void check_alignment(const SameOnBoth& compare, Random& random) {
  std::vector<Harmony> beats(290);
  for (Harmony& beat : beats) {
    for (auto& bin : beat) bin = static_cast<std::int8_t>(random.between(-21, 21));
  }
  const Sequence sequences[] = {Sequence(beats).first(270), Sequence(beats).subspan(20),
                                Sequence(beats).last(45)};
  const AlignmentJob jobs[] = {{0, 1, 700, 1, 0}, {2, 0, 500, 2, 7}};
  compare("alignment", 0,
          [&](Backend& on) { return numbers(on.aligner()->align(sequences, jobs)); });
}

void check_training(const SameOnBoth& compare, MatrixView<const float> vectors) {
  compare("training", 1e-5, [&](Backend& on) {
    const auto points = on.points(vectors);
    const auto labels = points->assign(vectors.slice(0, 3)).labels;
    const Matrix<double> within = points->scatter(labels, points->class_means(labels, 3));
    const Matrix<double> total = points->scatter(labels, Matrix<float>(3, vectors.columns()));
    std::vector<double> sizes;  // the vectors' signs are arbitrary
    for (const Eigenpairs& pairs : {on.eigenpairs(total, {}, 2), on.eigenpairs(total, within, 2)}) {
      for (const double value : pairs.vectors.values()) sizes.push_back(std::abs(value));
    }
    return sizes;
  });
}

}  // namespace

void check_against(Backend& backend, Backend& reference) {
  const SameOnBoth compare{backend, reference};
  Random random(0);
  check_embedding(compare, random);
  const Matrix<float> vectors = random_matrix(1300, 20, random);
  check_search(compare, vectors);
  check_alignment(compare, random);
  check_training(compare, vectors.view().slice(0, 300));
}

}  // namespace coverseek
