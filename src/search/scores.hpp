#pragma once

#include <functional>
#include <span>

#include "coverseek/evaluate.hpp"

namespace coverseek {

using Measure = std::function<double(const QueryRanks&)>;

double average_precision(const QueryRanks& query);
double reciprocal_rank(const QueryRanks& query);
double rank_sum(const QueryRanks& query);
double cover_count(const QueryRanks& query);
double covers_within(const QueryRanks& query, std::size_t k);

/// The 95% bootstrap interval of Σ measure / Σ weight. Cliques are drawn whole, because the queries
/// of one clique succeed and fail together.
std::array<double, 2> interval(
    std::span<const QueryRanks> queries, const Measure& measure,
    const Measure& weight = [](const QueryRanks&) { return 1; });

/// There is at least one query, each has a rank, and those of a clique stand together.
Scores score(std::span<const QueryRanks> queries);

}  // namespace coverseek
