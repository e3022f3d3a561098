#include "search/scores.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"

namespace coverseek {
namespace {

constexpr std::size_t resamples = 1000;

/// Summed in ascending order, so that the order of the list does not move a score.
double mean_of(std::span<const QueryRanks> queries, const Measure& measure) {
  std::vector<double> values(queries.size());
  std::ranges::transform(queries, values.begin(), measure);
  std::ranges::sort(values);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

double QueryRanks::average_precision() const {
  double sum = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) sum += static_cast<double>(i + 1) / ranks[i];
  return sum / cover_count(*this);
}

double QueryRanks::reciprocal_rank() const { return 1.0 / ranks[0]; }
double QueryRanks::first_rank() const { return ranks[0]; }
double QueryRanks::average_rank() const { return rank_sum(*this) / cover_count(*this); }

double QueryRanks::normalized_average_rank() const {
  if (ranked <= ranks.size()) return 0;
  const double perfect = (cover_count(*this) + 1) / 2;
  return 100 * (average_rank() - perfect) / static_cast<double>(ranked - ranks.size());
}

double rank_sum(const QueryRanks& query) {
  return std::accumulate(query.ranks.begin(), query.ranks.end(), 0.0);
}
double cover_count(const QueryRanks& query) { return static_cast<double>(query.ranks.size()); }
double covers_within(const QueryRanks& query, std::size_t k) {
  return static_cast<double>(std::ranges::upper_bound(query.ranks, k) - query.ranks.begin());
}
double recall_within(const QueryRanks& query, std::size_t k) {
  return covers_within(query, k) / cover_count(query);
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
  const auto mean = std::bind_front(mean_of, queries);
  Scores scores{
      .map = mean(&QueryRanks::average_precision),
      .map_interval = interval(queries, &QueryRanks::average_precision),
      .average_rank = mean(rank_sum) / mean(cover_count),
      .average_rank_per_query = mean(&QueryRanks::average_rank),
      .mean_first_rank = mean(&QueryRanks::first_rank),
      .mrr = mean(&QueryRanks::reciprocal_rank),
      .normalized_average_rank = mean(&QueryRanks::normalized_average_rank),
  };
  for (const std::size_t k : {1, 10}) {
    const auto hits = [&](const auto& query) { return covers_within(query, k); };
    scores.precision_at[k] = mean(hits) / static_cast<double>(k);
  }
  for (const std::size_t k : {1, 10, 100})
    scores.recall_at[k] = mean([&](const auto& query) { return recall_within(query, k); });
  return scores;
}

std::vector<std::size_t> worst_queries(std::span<const QueryRanks> queries, std::size_t count) {
  std::vector<std::pair<double, std::size_t>> failures;
  for (std::size_t q = 0; q < queries.size() && count > 0; ++q) {
    if (queries[q].ranks.back() > queries[q].ranks.size())
      failures.emplace_back(queries[q].average_precision(), q);
  }
  std::ranges::sort(failures);
  std::vector<std::size_t> places(std::min(count, failures.size()));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = failures[i].second;
  return places;
}

bool have_same_queries(const Evaluation& one, const Evaluation& other) {
  return !one.queries.empty() &&
         std::ranges::equal(one.queries, other.queries, {}, &QueryRanks::id, &QueryRanks::id);
}

Differences differences(const Evaluation& evaluation, const Evaluation& baseline) {
  if (!have_same_queries(evaluation, baseline))
    fail<UsageError>("a difference needs evaluations on the same queries");
  const std::span queries = evaluation.queries;
  const auto difference_in = [&](const Measure& measure) {
    const auto gain = [&](const QueryRanks& query) {
      return measure(query) - measure(baseline.queries[&query - queries.data()]);
    };
    return Difference{mean_of(queries, gain), interval(queries, gain)};
  };
  return {difference_in(&QueryRanks::average_precision),
          difference_in(&QueryRanks::reciprocal_rank), difference_in(&QueryRanks::first_rank),
          difference_in(&QueryRanks::normalized_average_rank)};
}

}  // namespace coverseek
