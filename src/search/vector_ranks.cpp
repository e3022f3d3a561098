// `VectorRanker::cover_ranks`: where some tracks stand in a ranking, without sorting it.

#include <cmath>

#include "search/vector_ranker.hpp"

namespace coverseek {
namespace {

/// Counts the rivals that rank no worse than each of one query's covers. A *rival* is a candidate
/// that is no relative of the query. Those in the head are counted here. For the others, the index
/// counts the candidates within some radii, and all that were seen here are taken off that count.
class RivalCount {
 public:
  RivalCount() = default;
  RivalCount(const VectorSearch& candidates, const Query& query, Relatives relatives,
             const Head& head) {
    std::vector<std::uint32_t> rows;
    std::ranges::set_union(relatives.clique, relatives.duplicates, std::back_inserter(rows));
    std::vector<const Aligned*> in_head(rows.size());
    std::vector<std::pair<double, double>> rivals;
    for (const Aligned& entry : head) {
      if (contains(rows, entry.row)) {
        in_head[position(rows, entry.row)] = &entry;
      } else {
        rivals.push_back(entry.standing());
        seen_.push_back(entry.distance);
      }
    }
    rivals_in_head_ = rivals.size();

    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double distance = candidates.distance(query, rows[i]);
      const bool is_cover =
          candidates.keys()[rows[i]] != query.self && !contains(relatives.duplicates, rows[i]);
      (is_cover && in_head[i] == nullptr ? past_head_ : seen_).push_back(distance);
      if (!is_cover || in_head[i] == nullptr) continue;
      in_head_.emplace_back(
          distance, std::ranges::upper_bound(rivals, in_head[i]->standing()) - rivals.begin());
      radii.insert(radii.end(), {just_under(distance), distance});
    }
    std::ranges::sort(past_head_);
    for (std::vector<double>* values : {&seen_, &radii}) {
      std::ranges::sort(*values);
      std::ranges::inplace_merge(
          *values, values->insert(values->end(), past_head_.begin(), past_head_.end()));
    }
    std::erase(radii, just_under(0));
    radii.erase(std::ranges::unique(radii).begin(), radii.end());
    if (seen_.size() == candidates.size()) radii = {};
  }

  /// `counts` has the number of candidates within each of the radii.
  [[nodiscard]] std::vector<std::uint32_t> ranks(std::span<const std::uint32_t> counts) const {
    const auto unseen_within = [&](double radius) -> std::size_t {
      if (radii.empty() || radius < 0) return 0;
      return counts[std::ranges::lower_bound(radii, radius) - radii.begin()] -
             (std::ranges::upper_bound(seen_, radius) - seen_.begin());
    };
    std::vector<std::uint32_t> ranks;
    ranks.reserve(in_head_.size() + past_head_.size());
    // A rival at a cover's very distance may have missed the head only by its id, so it counts too.
    for (const auto& [distance, ahead] : in_head_)
      ranks.push_back(ahead + unseen_within(distance) - unseen_within(just_under(distance)));
    for (const double distance : past_head_)
      ranks.push_back(rivals_in_head_ + unseen_within(distance));
    if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
    for (std::size_t i = 0; i < ranks.size(); ++i)
      ranks[i] += i + 1;  // the covers before it, and itself
    return ranks;
  }

  std::vector<double> radii;

 private:
  static double just_under(double distance) { return std::nextafter(distance, -1); }

  std::vector<std::pair<double, std::size_t>>
      in_head_;                    // a cover's distance, and its rivals ahead in the head
  std::vector<double> past_head_;  // the other covers' distances
  std::vector<double> seen_;       // the distances of the head and of the relatives
  std::size_t rivals_in_head_ = 0;
};

}  // namespace

std::vector<Ranks> VectorRanker::cover_ranks(std::span<const Query> given,
                                             std::span<const Relatives> relatives) {
  const std::vector<Query> queries = with_vectors(given);
  checked_.resize(candidates.size());
  for (const auto& [clique, duplicates] : relatives.first(queries.size())) {
    for (const auto rows : {clique, duplicates}) {
      for (const std::uint32_t row : rows) {
        if (!checked_[row]) search_.check_finite(row);
        checked_[row] = true;
      }
    }
  }
  const Workers& workers = runtime_.context().workers();
  const std::vector<Head> first = heads(queries, depth_);
  std::vector<RivalCount> rivals(queries.size());
  workers.for_each(queries.size(), [&](auto q, auto) {
    rivals[q] = {search_, queries[q], relatives[q], first[q]};
  });

  Radii radii;
  for (const RivalCount& own : rivals) {
    radii.values.insert(radii.values.end(), own.radii.begin(), own.radii.end());
    radii.starts.push_back(radii.values.size());
  }
  const std::vector<std::uint32_t> counts = search_.count_within(queries, radii);
  std::vector<Ranks> ranks(queries.size());
  workers.for_each(queries.size(), [&](auto q, auto) {
    ranks[q] = rivals[q].ranks(std::span(counts).subspan(radii.starts[q]));
  });
  return ranks;
}

}  // namespace coverseek
