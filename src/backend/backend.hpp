#pragma once

// All that differs between devices. The operations are coarse, and take and return host memory, so
// that batching, training, ranking rules and metrics are written once, above this interface.
//
// Objects that a back end makes must not outlive it, and one thread at a time uses them. Empty
// batches are allowed.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/hypotheses.hpp"
#include "backend/plan.hpp"
#include "backend/rows.hpp"
#include "coverseek/error.hpp"
#include "coverseek/matrix.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

/// The GPU, its driver or one of its libraries failed. The CPU could still do the job.
class GpuError : public Error {
 public:
  using Error::Error;
};

/// The machine has no GPU at all, as opposed to one that does not work.
class NoGpu : public GpuError {
 public:
  using GpuError::GpuError;
};

class Embedder {
 public:
  virtual ~Embedder() = default;

  /// Tracks × the plan's dimensions. Every track has at least one window. The result is within
  /// 3e-3 (relative L2) of the same plan in float64, or 1e-2 for a network. A silent window is
  /// exactly zero.
  virtual Matrix<float> embed(std::span<const Chroma> tracks) = 0;
};

/// Steps applied to vectors that are already pooled.
class Chain {
 public:
  virtual ~Chain() = default;
  virtual Matrix<float> apply(MatrixView<const float> vectors) = 0;
};

struct Neighbour {
  double distance = 0;  ///< `exact_distance`, to the bit
  std::uint32_t row = 0;

  bool operator==(const Neighbour&) const = default;
};

/// Ascending distances for each query: `values[starts[q]]` up to `values[starts[q + 1]]`.
struct Radii {
  std::vector<double> values;
  std::vector<std::size_t> starts{0};
};

/// Exact search among fixed rows. No answer depends on the device, the tiling or the threads, and
/// no queries × rows matrix is stored.
class VectorIndex {
 public:
  virtual ~VectorIndex() = default;

  /// Queries × k, nearest first, for 1 ≤ k ≤ the number of rows. Among equal distances the row with
  /// the lower `tie_order` comes first. That is a permutation, or empty for the rows' own order.
  virtual Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                                    std::span<const std::uint32_t> tie_order) = 0;

  /// For each of `radii.values`, how many rows are no farther than that from its query.
  virtual std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) = 0;
};

/// A track in a query's ranking.
struct Ranked {
  std::uint32_t track = 0;
  Standing standing = 0;
  float distance = 0;  ///< in the best view of the best two sections
  /// How many tracks stand no lower, itself included.
  std::uint32_t place = 0;
  Outcome best;  ///< if it was aligned

  bool operator==(const Ranked&) const = default;
};

inline constexpr std::uint32_t no_track = UINT32_MAX;

struct RankRequest {
  std::uint32_t self = no_track;  ///< a track to leave out
  /// The tracks that are no farther than the `depth`-th nearest are aligned. Neither this nor `k`
  /// exceeds the number of tracks that are ranked.
  std::size_t depth = 0;
  std::size_t k = 0;
  std::span<const std::uint32_t> watched;  ///< tracks to report wherever they stand, but not `self`
  bool later_only = false;                 ///< whether the tracks before `self` are left out too
};

struct Ranking {
  std::size_t aligned = 0;
  /// The tracks that stand no lower than the k-th, by standing and then by number.
  std::vector<Ranked> first;
  std::vector<Ranked> watched;

  bool operator==(const Ranking&) const = default;
};

/// Finds and aligns fixed tracks, by the arithmetic of backend/hypotheses.hpp. Each section of the
/// query meets each section of a track. No answer depends on the device or on its memory.
class SequenceIndex {
 public:
  virtual ~SequenceIndex() = default;

  /// Scans all tracks in every view, aligns the nearest, and ranks them.
  virtual Ranking rank(const QuerySections& query, const RankRequest& request) = 0;

  /// The strongest hypothesis for each of these tracks, which are ascending.
  virtual std::vector<Outcome> align(const QuerySections& query,
                                     std::span<const std::uint32_t> tracks) = 0;
};

struct Assignment {
  std::vector<std::uint32_t> labels;  ///< each point's nearest centroid, up to float32 rounding
  std::vector<float> squared_distances;
};

/// Training data, held where the back end computes. Results are the same from run to run.
class Points {
 public:
  virtual ~Points() = default;

  /// Points and centroids lie around the origin: callers centre them.
  virtual Assignment assign(MatrixView<const float> centroids) = 0;

  /// Classes × dimensions, summed in float64. The mean of an empty class is zero.
  virtual Matrix<float> class_means(std::span<const std::uint32_t> labels, std::size_t classes) = 0;

  /// Σ r·rᵀ in float64, both triangles, where r is a point less `means[its label]`.
  virtual Matrix<double> scatter(std::span<const std::uint32_t> labels,
                                 MatrixView<const float> means) = 0;
};

struct Eigenpairs {
  std::vector<double> values;  ///< largest first
  Matrix<double> vectors;      ///< a row for each value, with an arbitrary sign
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// "cpu" or "cuda".
  [[nodiscard]] virtual std::string name() const = 0;
  /// The hardware and the kernels in use, in a line.
  [[nodiscard]] virtual std::string description() const = 0;

  /// Keeps its own copy of the plan.
  virtual std::unique_ptr<Embedder> embedder(const Plan& plan) = 0;
  /// Keeps its own copy of the steps, of which there is at least one.
  virtual std::unique_ptr<Chain> chain(std::span<const Step> steps) = 0;
  /// `rows`, of which there is at least one, must outlive the index.
  virtual std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) = 0;
  /// The same where a row, and a query, is a track with any number of segments. Distances are those
  /// of `track_distance`. Only this index takes `Rows::counts`.
  virtual std::unique_ptr<VectorIndex> segment_index(Rows tracks, Metric metric,
                                                     Reduction reduction) = 0;
  /// What `tracks` points to must outlive the index. There is at least one track.
  virtual std::unique_ptr<SequenceIndex> sequence_index(TrackSections tracks) = 0;
  /// `points`, of which there is at least one, must outlive the result.
  virtual std::unique_ptr<Points> points(MatrixView<const float> points) = 0;

  /// The `count` leading solutions of a·v = λ·b·v, with vᵀ·b·v = 1. Both matrices are symmetric
  /// with no negative eigenvalue, and `b` has an inverse, or is empty for the identity.
  virtual Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) = 0;
};

}  // namespace coverseek
