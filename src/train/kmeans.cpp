// Lloyd's algorithm, from greedy k-means++ seeds (Arthur and Vassilvitskii, 2007).

#include <limits>
#include <numeric>
#include <utility>

#include "backend/context.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {
namespace {

constexpr std::size_t most_rounds = 100;
/// Lloyd's rounds end when one lowers the inertia by less than this share.
constexpr double least_gain = 5e-4;
/// Seeds are picked from a sample of the points, whose size these set.
constexpr std::size_t sample_per_seed = 8;
constexpr std::size_t least_sample = 8192;
/// Candidates whose distances are computed in one product.
constexpr std::size_t candidate_batch = 192;

/// Draws candidate seeds with a chance in proportion to their squared distance from the nearest
/// seed so far. Candidates are drawn in batches, so that one matrix product gives their distances
/// to all points. Seeds that are accepted meanwhile lower a candidate's weight, so it is kept with
/// the chance (weight now) / (weight when drawn). This rejection keeps the distribution exact.
class Seeder {
 public:
  struct Candidate {
    std::size_t point;
    std::vector<float> squares;
  };

  Seeder(Backend& backend, const Matrix<float>& points, Random& random)
      : points_(points),
        random_(random),
        nearest_(points.rows(), std::numeric_limits<float>::max()) {
    const Step step = CentroidDistances{std::vector<float>(points.columns()), points};
    distances_to_all_ = backend.chain({&step, 1});
  }

  Candidate draw() {
    while (true) {
      if (next_ == drawn_.size()) draw_batch();
      const std::size_t i = next_++;
      if (random_.uniform() * weights_[i] > nearest_[drawn_[i]]) continue;
      Candidate candidate{drawn_[i], {distances_[i].begin(), distances_[i].end()}};
      for (float& distance : candidate.squares) distance *= distance;
      candidate.squares[candidate.point] = 0;
      return candidate;
    }
  }

  /// The sum of squared distances if the candidate became a seed.
  [[nodiscard]] double potential(const Candidate& candidate) const {
    return std::transform_reduce(nearest_.begin(), nearest_.end(), candidate.squares.begin(), 0.0,
                                 std::plus(),
                                 [](float a, float b) { return double{std::min(a, b)}; });
  }

  void accept(const Candidate& candidate) {
    std::ranges::transform(nearest_, candidate.squares, nearest_.begin(),
                           [](float a, float b) { return std::min(a, b); });
  }

 private:
  void draw_batch() {
    std::vector<double> cumulative(nearest_.size());
    std::inclusive_scan(nearest_.begin(), nearest_.end(), cumulative.begin(), std::plus(), 0.0);
    drawn_.resize(std::min(candidate_batch, 2 * drawn_.size() + 1));  // early batches go stale fast
    weights_.clear();
    for (std::size_t& point : drawn_) {
      const auto found =
          std::ranges::upper_bound(cumulative, random_.uniform() * cumulative.back());
      point = std::min<std::size_t>(found - cumulative.begin(), cumulative.size() - 1);
      weights_.push_back(nearest_[point]);
    }
    distances_ = distances_to_all_->apply(gather_rows(points_, drawn_));
    next_ = 0;
  }

  const Matrix<float>& points_;
  Random& random_;
  std::unique_ptr<Chain> distances_to_all_;
  std::vector<float> nearest_;  // each point's squared distance to the nearest seed

  std::vector<std::size_t> drawn_;
  std::vector<float> weights_;  // each candidate's weight when it was drawn
  Matrix<float> distances_;
  std::size_t next_ = 0;
};

Matrix<float> choose_seeds(Backend& backend, MatrixView<const float> vectors, std::size_t count,
                           Random& random, const Runtime& runtime) {
  const std::size_t sample_size = std::max(least_sample, sample_per_seed * count);
  const Matrix<float> sample = gather_rows(vectors, random.sample(sample_size, vectors.rows()));
  const auto trials = static_cast<std::size_t>(2 + std::log(count));
  Seeder seeder(backend, sample, random);
  std::vector<std::size_t> seeds;
  for (const Progress progress(runtime, "seeding k-means", count); seeds.size() < count;) {
    Seeder::Candidate best = seeder.draw();
    double least = seeder.potential(best);
    for (std::size_t trial = 1; trial < trials && !seeds.empty(); ++trial) {
      Seeder::Candidate other = seeder.draw();
      const double potential = seeder.potential(other);
      if (potential >= least) continue;
      least = potential;
      best = std::move(other);
    }
    seeder.accept(best);
    seeds.push_back(best.point);
    progress.reach(seeds.size());
  }
  return gather_rows(sample, seeds);
}

/// Fills each empty cluster with the point that is farthest from its centroid and not alone there.
void fill_empty_clusters(Assignment& assignment, std::size_t count) {
  std::vector<std::size_t> sizes(count);
  for (const std::uint32_t label : assignment.labels) ++sizes[label];
  if (std::ranges::find(sizes, 0) == sizes.end()) return;

  std::vector<std::size_t> farthest(assignment.labels.size());
  std::iota(farthest.begin(), farthest.end(), 0);
  std::ranges::stable_sort(farthest, std::greater(),
                           [&](auto i) { return assignment.squared_distances[i]; });
  auto point = farthest.begin();
  for (std::uint32_t cluster = 0; cluster < count; ++cluster) {
    if (sizes[cluster] > 0) continue;
    while (sizes[assignment.labels[*point]] < 2) ++point;
    --sizes[std::exchange(assignment.labels[*point], cluster)];
    ++sizes[cluster];
  }
}

}  // namespace

Matrix<float> fit_kmeans(Backend& backend, MatrixView<const float> vectors, std::size_t count,
                         Random& random, const Runtime& runtime) {
  Matrix<float> centroids = choose_seeds(backend, vectors, count, random, runtime);
  const auto points = backend.points(vectors);
  const Progress progress(runtime, "k-means", most_rounds);
  double previous = INFINITY;
  for (std::size_t round = 1; round <= most_rounds; progress.reach(round++)) {
    Assignment assignment = points->assign(centroids);
    fill_empty_clusters(assignment, count);
    centroids = points->class_means(assignment.labels, count);
    const auto& squares = assignment.squared_distances;
    const double inertia = std::accumulate(squares.begin(), squares.end(), 0.0);
    if (inertia >= (1 - least_gain) * std::exchange(previous, inertia)) break;
  }
  progress.reach(most_rounds);
  return centroids;
}

}  // namespace coverseek
