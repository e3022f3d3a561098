#include "search/scores.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"

namespace coverseek {
namespace {

constexpr std::size_t resamples = 1000;

}  // namespace

double average_precision(const QueryRanks& query) {
  double sum = 0;
  for (std::size_t i = 0; i < query.ranks.size(); ++i)
    sum += static_cast<double>(i + 1) / query.ranks[i];
  return sum / static_cast<double>(query.ranks.size());
}

double reciprocal_rank(const QueryRanks& query) { return 1.0 / query.ranks[0]; }
double rank_sum(const QueryRanks& query) {
  return std::accumulate(query.ranks.begin(), query.ranks.end(), 0.0);
}
double cover_count(const QueryRanks& query) { return static_cast<double>(query.ranks.size()); }
double covers_within(const QueryRanks& query, std::size_t k) {
  return static_cast<double>(std::ranges::upper_bound(query.ranks, k) - query.ranks.begin());
}

std::array<double, 2> interval(std::span<const QueryRanks> queries, const Measure& measure,
                               const Measure& weight) {
  struct Total {
    double sum = 0;
    double weight = 0;
  };
  std::vector<Total> cliques;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (q == 0 || queries[q].clique != queries[q - 1].clique) cliques.emplace_back();
    cliques.back().sum += measure(queries[q]);
    cliques.back().weight += weight(queries[q]);
  }
  // In a fixed order, so that the order of the list does not move the interval.
  std::ranges::sort(cliques, {},
                    [](const Total& total) { return std::pair(total.sum, total.weight); });

  Random random(0);
  std::vector<double> means(resamples);
  for (double& mean : means) {
    Total total;
    for (std::size_t i = 0; i < cliques.size(); ++i) {
      const Total& drawn = cliques[random.below(cliques.size())];
      total.sum += drawn.sum;
      total.weight += drawn.weight;
    }
    mean = total.sum / total.weight;
  }
  std::ranges::sort(means);
  return {means[resamples / 40], means[resamples - 1 - resamples / 40]};
}

Scores score(std::span<const QueryRanks> queries) {
  // Summed in ascending order, so that the order of the list does not move a score.
  const auto mean = [&](auto measure) {
    std::vector<double> values(queries.size());
    std::ranges::transform(queries, values.begin(), measure);
    std::ranges::sort(values);
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  Scores scores{
      .map = mean(average_precision),
      .map_interval = interval(queries, average_precision),
      .average_rank = mean(rank_sum) / mean(cover_count),
      .average_rank_per_query = mean([](const auto& q) { return rank_sum(q) / cover_count(q); }),
      .mean_first_rank = mean([](const auto& q) { return q.ranks[0]; }),
      .mrr = mean(reciprocal_rank),
  };
  for (const std::size_t k : {1, 10}) {
    const auto hits = [&](const auto& q) { return covers_within(q, k); };
    scores.precision_at[k] = mean(hits) / static_cast<double>(k);
  }
  return scores;
}

}  // namespace coverseek
