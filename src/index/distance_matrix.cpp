// Cut down to the tracks that are both a row and a column, a matrix of distances is square. Its
// diagonal, where a track meets itself, stands out, and its two triangles are alike. Embeddings
// have neither property, whatever their shape. One-hot vectors come nearest, but all that lies off
// their diagonal is one value, or noise.

#include "index/distance_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

namespace coverseek {
namespace {

constexpr std::size_t most_sampled = 128;
/// With fewer tracks, one sign alone could be chance.
constexpr std::size_t enough_tracks = 8;

/// A track's row and column.
using OwnCell = std::pair<std::size_t, std::size_t>;

/// What the square of some tracks' rows and columns looks like.
class SquareSigns {
 public:
  SquareSigns(const VectorArray& matrix, const std::vector<OwnCell>& tracks)
      : size_(tracks.size()) {
    for (std::size_t i = 0; i < size_; ++i) {
      const float own = diagonal_.emplace_back(matrix.value(tracks[i].first, tracks[i].second));
      std::size_t lower = 0, higher = 0;
      for (std::size_t j = 0; j < size_; ++j) {
        if (j == i) continue;
        const float value = matrix.value(tracks[i].first, tracks[j].second);
        const float mirrored = matrix.value(tracks[j].first, tracks[i].second);
        lower += value < own ? 1 : 0;
        higher += value > own ? 1 : 0;
        if (std::isfinite(value) && std::isfinite(mirrored)) pairs_.emplace_back(value, mirrored);
      }
      least_ += lower == 0 && higher > 0 ? 1 : 0;
      greatest_ += higher == 0 && lower > 0 ? 1 : 0;
    }
    for (const auto& [value, mirrored] : pairs_) mean_ += value / count();
    for (const auto& [value, mirrored] : pairs_) {
      variance_ += (value - mean_) * (value - mean_) / count();
      covariance_ += (value - mean_) * (mirrored - mean_) / count();
    }
  }

  /// Whether there are tracks enough, and the values off the diagonal differ.
  [[nodiscard]] bool can_tell() const { return size_ >= 3 && variance_ > 1e-14 * mean_ * mean_; }
  [[nodiscard]] bool is_symmetric() const { return covariance_ > 0.9999 * variance_; }
  /// Whether the triangles correlate, by at least a half and by five standard errors.
  [[nodiscard]] bool is_nearly_symmetric() const {
    return covariance_ > std::max(0.5, 5 / std::sqrt(count() / 2)) * variance_;
  }
  /// Whether nine in ten tracks are their own nearest, or nine in ten their own farthest.
  [[nodiscard]] bool has_extreme_diagonal() const {
    return 10 * std::max(least_, greatest_) >= 9 * size_;
  }
  /// Whether the diagonal is one value that is rare elsewhere, such as 0 or 1, or is masked.
  [[nodiscard]] bool has_constant_diagonal() const {
    if (std::ranges::none_of(diagonal_, [](float value) { return std::isfinite(value); }))
      return true;
    const double spread = std::sqrt(variance_);
    const bool is_one_hot = std::abs(mean_) < 2 * spread && diagonal_[0] > 10 * spread;
    if (is_one_hot) return false;
    const double tolerance = 0.05 * spread;  // the root of a rounding error is no small number
    const auto is_near = [&](double value) { return std::abs(value - diagonal_[0]) <= tolerance; };
    // One triangle may have been left blank, so the value has to be in both to count.
    const auto elsewhere = std::ranges::count_if(
        pairs_, [&](const Pair& pair) { return is_near(pair.first) && is_near(pair.second); });
    return std::ranges::all_of(diagonal_, is_near) && static_cast<double>(elsewhere) < count() / 50;
  }

 private:
  using Pair = std::pair<double, double>;

  [[nodiscard]] double count() const { return static_cast<double>(pairs_.size()); }

  std::size_t size_;
  std::vector<float> diagonal_;
  std::vector<Pair> pairs_;  // each value off the diagonal, and its mirror image
  std::size_t least_ = 0;    // rows where no value is below the diagonal's
  std::size_t greatest_ = 0;
  double mean_ = 0;
  double variance_ = 0;
  double covariance_ = 0;
};

/// For a matrix whose rows and columns start with the same tracks, in the same order.
bool compares_tracks_in_order(const VectorArray& matrix) {
  const std::size_t side = std::min(matrix.rows, matrix.columns);
  std::vector<OwnCell> tracks;
  for (std::size_t i = 0; i < std::min(side, most_sampled); ++i) {
    const std::size_t track = i * side / std::min(side, most_sampled);
    tracks.emplace_back(track, track);
  }
  const SquareSigns signs(matrix, tracks);
  if (!signs.can_tell()) return false;
  if (side < enough_tracks)
    return matrix.rows == matrix.columns && signs.is_symmetric() && signs.has_constant_diagonal();
  return signs.is_symmetric() || (signs.has_extreme_diagonal() && signs.is_nearly_symmetric()) ||
         signs.has_constant_diagonal();
}

/// For queries that are among the references in any order. A query's own column is taken to be the
/// one whose value comes first by `order`.
bool compares_tracks_in_any_order(const VectorArray& matrix, auto order) {
  std::vector<OwnCell> tracks;
  std::set<std::size_t> taken;
  std::vector<float> values(matrix.columns);
  for (std::size_t row = 0; row < std::min(matrix.rows, most_sampled); ++row) {
    matrix.read(row, values);
    const std::size_t column = std::ranges::min_element(values, order) - values.begin();
    if (taken.insert(column).second) tracks.emplace_back(row, column);
  }
  const SquareSigns signs(matrix, tracks);
  return tracks.size() >= enough_tracks && signs.can_tell() && signs.is_symmetric();
}

}  // namespace

bool compares_tracks(const VectorArray& matrix) {
  return compares_tracks_in_order(matrix) ||
         (matrix.rows <= matrix.columns && (compares_tracks_in_any_order(matrix, std::less()) ||
                                            compares_tracks_in_any_order(matrix, std::greater())));
}

}  // namespace coverseek
