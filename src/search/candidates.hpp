#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/path.hpp"
#include "backend/context.hpp"
#include "catalog/labels.hpp"
#include "index/track_vectors.hpp"

namespace coverseek {

struct Query {
  const float* vector = nullptr;
  Key self = 0;       ///< its own track in the catalog, if any, which is left out of its ranking
  TimedChroma track;  ///< empty if it cannot be aligned
};

/// The tracks that queries are ranked against, with their vectors on a device. A *row* is a track's
/// place among them.
class Candidates {
 public:
  Candidates(const Store& store, const System& system, TrackVectors own, const Runtime& runtime);
  Candidates(const Candidates&) = delete;

  [[nodiscard]] const Keys& keys() const { return vectors.keys(); }
  [[nodiscard]] std::size_t size() const { return keys().size(); }
  /// About how many multiply-adds one query takes.
  [[nodiscard]] double query_work() const;

  /// Throws if damage has made one of these vectors infinite or NaN. A search verifies no checksum,
  /// but such a value must not decide a whole ranking.
  void check_finite(std::span<const float* const> some) const;
  /// Both vectors must have been checked.
  [[nodiscard]] double distance(const Query& query, std::uint32_t row) const;

  /// The `k` nearest to each query, or all if there are fewer. Equal distances go by id.
  std::vector<std::vector<Neighbour>> nearest(std::span<const Query> queries, std::size_t k);

  /// As `VectorIndex::count_within`.
  std::vector<std::uint32_t> count_within(std::span<const Query> queries, const Radii& radii);

  /// Each list is sorted by `value`. Puts its entries of equal value in the order of their ids, and
  /// keeps the first `k`.
  template <class Entry>
  void break_ties(std::vector<std::vector<Entry>>& lists, auto value, std::size_t k) {
    std::vector<std::span<Entry>> ties;
    std::vector<std::uint32_t> rows;
    for (std::vector<Entry>& list : lists) {
      for (std::size_t first = 0, end = 1; first < std::min(k, list.size()); first = end++) {
        while (end < list.size() &&
               std::invoke(value, list[end]) == std::invoke(value, list[first]))
          ++end;
        if (end - first == 1) continue;
        for (const Entry& entry : ties.emplace_back(&list[first], end - first))
          rows.push_back(entry.row);
      }
    }
    labels.load(rows);
    for (const std::span<Entry> tie : ties)
      std::ranges::sort(tie, {}, [&](const Entry& entry) { return labels[entry.row].id; });
    for (std::vector<Entry>& list : lists) list.resize(std::min(k, list.size()));
  }

  const TrackVectors vectors;
  TrackLabels labels;

 private:
  std::string damage_;  // the message about a vector that is not finite
  Metric metric_;
  OnDevice<VectorIndex> index_;
  std::vector<std::uint32_t> id_order_;  // each row's place by id; empty until a large tie needs it
};

}  // namespace coverseek
