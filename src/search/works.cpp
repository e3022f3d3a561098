#include "search/works.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace coverseek {
namespace {

/// Disjoint sets, each named by its lowest member.
class Sets {
 public:
  explicit Sets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t operator[](std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// Returns the name of the joined set.
  std::uint32_t join(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t low = std::min((*this)[a], (*this)[b]),
                        high = std::max((*this)[a], (*this)[b]);
    return parents_[high] = low;
  }

  std::vector<std::uint32_t> names() {
    for (std::uint32_t member = 0; member < parents_.size(); ++member)
      parents_[member] = (*this)[member];
    return parents_;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

class Partitioner {
 public:
  Partitioner(std::size_t tracks, std::span<const TrackPair> pairs)
      : pairs_(pairs), recordings_(tracks), works_(tracks), sizes_(tracks, 1), pairs_of_(tracks) {
    for (std::uint32_t i = 0; i < pairs.size(); ++i) {
      for (const std::uint32_t track : {pairs[i].a, pairs[i].b}) pairs_of_[track].push_back(i);
    }
  }

  /// Returns whether that joined two works.
  bool offer(std::size_t index) {
    const TrackPair& pair = pairs_[index];
    const std::uint32_t a = works_[pair.a], b = works_[pair.b];
    if (a == b || pair.strength == TrackPair::Strength::support) return false;
    if (pair.strength == TrackPair::Strength::link && !is_backed(a, b)) return false;
    const bool is_copy = pair.strength == TrackPair::Strength::copy;
    if (is_copy) recordings_.join(pair.a, pair.b);
    const std::uint32_t kept = works_.join(a, b), gone = a + b - kept;
    sizes_[kept] += sizes_[gone] - (is_copy ? 1 : 0);
    if (pairs_of_[kept].size() < pairs_of_[gone].size())
      std::swap(pairs_of_[kept], pairs_of_[gone]);
    std::ranges::copy(std::exchange(pairs_of_[gone], {}), std::back_inserter(pairs_of_[kept]));
    joins_.push_back(index);
    return true;
  }

  Partition result() { return {recordings_.names(), works_.names(), joins_}; }

 private:
  bool is_backed(std::uint32_t a, std::uint32_t b) {
    if (pairs_of_[a].size() > pairs_of_[b].size()) std::swap(a, b);
    std::set<std::uint32_t> of_a, of_b;  // the recordings that match the other work
    for (const std::uint32_t index : pairs_of_[a]) {
      auto [own, other] = std::pair(pairs_[index].a, pairs_[index].b);
      if (works_[own] != a) std::swap(own, other);
      if (works_[other] != b) continue;
      of_a.insert(recordings_[own]);
      of_b.insert(recordings_[other]);
    }
    return of_a.size() >= std::min<std::size_t>(sizes_[a], 2) &&
           of_b.size() >= std::min<std::size_t>(sizes_[b], 2);
  }

  std::span<const TrackPair> pairs_;
  Sets recordings_;
  Sets works_;
  // For each work, at its name.
  std::vector<std::uint32_t> sizes_;  // in recordings
  std::vector<std::vector<std::uint32_t>> pairs_of_;
  std::vector<std::size_t> joins_;
};

}  // namespace

Partition partition(std::size_t tracks, std::span<const TrackPair> pairs) {
  std::vector<std::size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) {
    return std::pair(pairs[i].strength, pairs[i].alignment.score);
  });
  Partitioner partitioner(tracks, pairs);
  // A link that was not backed may be once other works have grown.
  for (bool joined = true; std::exchange(joined, false);) {
    for (const std::size_t index : order) joined = partitioner.offer(index) || joined;
  }
  return partitioner.result();
}

}  // namespace coverseek
