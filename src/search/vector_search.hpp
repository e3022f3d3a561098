#pragma once

#include <span>
#include <string>
#include <vector>

#include "backend/context.hpp"
#include "index/track_vectors.hpp"
#include "search/candidates.hpp"

namespace coverseek {

/// The candidates' vectors on a device. Every query here has its own.
class VectorSearch {
 public:
  VectorSearch(const Store& store, const System& system, Candidates& candidates, TrackVectors own,
               const Runtime& runtime);
  VectorSearch(const VectorSearch&) = delete;

  [[nodiscard]] const Keys& keys() const { return vectors.keys(); }
  [[nodiscard]] std::size_t size() const { return keys().size(); }
  /// About how many multiply-adds one query takes.
  [[nodiscard]] double query_work() const;

  /// Throws if damage has made a vector infinite or NaN. A search verifies no checksum,
  /// but such a value must not decide a whole ranking.
  void check_finite(const Query& query) const;
  void check_finite(std::uint32_t row) const;
  /// Both must have been checked.
  [[nodiscard]] double distance(const Query& query, std::uint32_t row) const;

  /// The `k` nearest to each query, or all if there are fewer. Equal distances go by id.
  std::vector<std::vector<Neighbour>> nearest(std::span<const Query> queries, std::size_t k);

  /// As `VectorIndex::count_within`.
  std::vector<std::uint32_t> count_within(std::span<const Query> queries, const Radii& radii);

  const TrackVectors vectors;

 private:
  /// Whether a track may have several vectors.
  [[nodiscard]] bool has_segments() const { return vectors.data().set().ragged; }
  void check_all_finite() const;
  /// Calls a method of the index, whose first argument is the queries.
  auto ask(auto method, std::span<const Query> queries, const auto&... arguments);

  Candidates& candidates_;
  std::string damage_;  // the message about a vector that is not finite
  Metric metric_;
  Reduction reduction_;
  std::size_t segments_;  // of all the candidates
  OnDevice<VectorIndex> index_;
  OnDevice<VectorIndex> segment_index_;  // for when a track or a query has several vectors
  std::vector<std::uint32_t> id_order_;  // each row's place by id; empty until a large tie needs it
};

}  // namespace coverseek
