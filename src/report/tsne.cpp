#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "report/map.hpp"

namespace coverseek {
namespace {

using Layout = Eigen::Array<float, Eigen::Dynamic, 2>;

constexpr int layout_steps = 500;
constexpr int early_steps = 120;  // in which the pull is exaggerated, so that groups form

struct Attraction {
  std::size_t from, to;
  float weight;
};

/// Links each point to its nearest neighbours. A link's weight depends on rank and not on distance,
/// as an evaluation's scores do. It falls steeply, because most cliques have two or three tracks.
/// The weights sum to 1/2, as each link pulls at both of its ends.
std::vector<Attraction> nearest_links(MatrixView<const float> distances) {
  const std::size_t points = distances.rows();
  const std::size_t neighbours = std::min<std::size_t>(10, points - 1);
  std::vector<Attraction> links;
  float total = 0;
  for (std::size_t from = 0; from < points; ++from) {
    std::vector<std::size_t> others(points);
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, from);
    std::ranges::stable_sort(others, {}, [&](std::size_t to) { return distances[from][to]; });
    for (std::size_t rank = 1; rank <= neighbours; ++rank) {
      links.push_back({from, others[rank - 1], std::pow(static_cast<float>(rank), -1.5F)});
      total += links.back().weight;
    }
  }
  for (Attraction& link : links) link.weight /= 2 * total;
  return links;
}

/// The force on each point, which is opposite to the gradient of t-SNE's KL divergence.
Layout forces(const Layout& places, const std::vector<Attraction>& links, float exaggeration) {
  Layout force(places.rows(), 2);
  Eigen::ArrayXf dx, dy, closeness;
  float total = 0;
  for (Eigen::Index i = 0; i < places.rows(); ++i) {
    dx = places(i, 0) - places.col(0);
    dy = places(i, 1) - places.col(1);
    closeness = (1 + dx.square() + dy.square()).inverse();
    closeness[i] = 0;
    total += closeness.sum();
    force.row(i) << (closeness.square() * dx).sum(), (closeness.square() * dy).sum();
  }
  force /= total;
  for (const auto& [from, to, weight] : links) {
    Eigen::Array<float, 1, 2> pull = places.row(to) - places.row(from);
    pull *= exaggeration * weight / (1 + pull.square().sum());
    force.row(from) += pull;
    force.row(to) -= pull;
  }
  return force;
}

}  // namespace

std::vector<std::complex<float>> tsne(MatrixView<const float> distances) {
  const std::vector<Attraction> links = nearest_links(distances);
  Random random(0);
  Layout places(distances.rows(), 2);
  for (float& value : places.reshaped()) value = static_cast<float>(0.01 * random.normal());
  Layout velocity = Layout::Zero(places.rows(), 2);
  for (int step = 0; step < layout_steps; ++step) {
    const float exaggeration = step < early_steps ? 4 : 1;
    const float rate = static_cast<float>(places.rows()) / exaggeration;
    velocity = 0.8F * velocity + rate * forces(places, links, exaggeration);
    places += velocity;
  }
  for (auto axis : places.colwise()) {
    axis -= axis.minCoeff();
    axis /= axis.maxCoeff() + 1e-20F;
  }
  std::vector<std::complex<float>> points;
  for (const auto place : places.rowwise()) points.emplace_back(place[0], place[1]);
  return points;
}

}  // namespace coverseek
