#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cpu/filter.hpp"

namespace coverseek::cpu {

/// The arguments of one search, which all its shortlists share. It also orders their neighbours.
struct Selection {
  Rows rows;
  Metric metric;
  std::size_t k;
  std::span<const std::uint32_t> tie_order;

  /// Whether `a` ranks before `b`.
  bool operator()(const Neighbour& a, const Neighbour& b) const {
    if (a.distance != b.distance) return a.distance < b.distance;
    return tie_order.empty() ? a.row < b.row : tie_order[a.row] < tie_order[b.row];
  }
};

/// One query's k nearest rows so far. A candidate from the filter has only bounds on its distance.
/// Its exact distance is put off, as nearer rows push most candidates out before it is needed.
class Shortlist {
 public:
  Shortlist(const Selection& selection, const float* query)
      : selection_(&selection), query_(query) {}

  /// No row with a lower bound above this is wanted.
  [[nodiscard]] float limit() const { return limit_; }

  void offer(Neighbour neighbour) {
    if (!(*selection_)(neighbour, worst_)) return;
    best_.push_back(neighbour);
    if (best_.size() >= capacity()) keep_best();
  }

  void offer(std::span<const Candidate> candidates) {
    waiting_.insert(waiting_.end(), candidates.begin(), candidates.end());
    if (waiting_.size() < capacity()) return;
    prune();
    if (waiting_.size() > (capacity() + selection_->k) / 2) rescore();  // pruning freed little
  }

  /// Returns the k nearest rows, or all if there are fewer, in no particular order.
  std::vector<Neighbour> finish() {
    prune();
    rescore();
    keep_best();
    return std::move(best_);
  }

 private:
  [[nodiscard]] std::size_t capacity() const { return 2 * selection_->k + 8; }

  // Drops each candidate that k others are certain to beat.
  void prune() {
    if (waiting_.size() >= selection_->k) {
      const auto kth = std::span(waiting_).subspan(selection_->k - 1).begin();
      std::ranges::nth_element(std::span(waiting_), kth, {}, &Candidate::upper);
      limit_ = std::min(limit_, kth->upper);
    }
    std::erase_if(waiting_, [&](const Candidate& candidate) { return candidate.lower > limit_; });
  }

  void rescore() {
    for (const Candidate& candidate : waiting_) prefetch(selection_->rows, candidate.row);
    for (const Candidate& candidate : waiting_) {
      Neighbour neighbour{0, candidate.row};
      exact_distances(selection_->metric, query_, selection_->rows.slice(candidate.row, 1),
                      &neighbour.distance);
      offer(neighbour);
    }
    waiting_.clear();
  }

  void keep_best() {
    if (best_.size() < selection_->k) return;
    const auto kth = std::span(best_).subspan(selection_->k - 1).begin();
    std::ranges::nth_element(std::span(best_), kth, *selection_);
    worst_ = *kth;
    best_.resize(selection_->k);
    limit_ = std::min(limit_, filter_distance(selection_->metric, worst_.distance));
  }

  const Selection* selection_;
  const float* query_;
  std::vector<Candidate> waiting_;
  std::vector<Neighbour> best_;
  Neighbour worst_{std::numeric_limits<double>::infinity()};
  float limit_ = std::numeric_limits<float>::infinity();
};

}  // namespace coverseek::cpu
