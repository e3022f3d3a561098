#pragma once

#include <functional>
#include <span>

#include "coverseek/evaluate.hpp"

namespace coverseek {

using Measure = std::function<double(const QueryRanks&)>;

double rank_sum(const QueryRanks& query);
double cover_count(const QueryRanks& query);
double covers_within(const QueryRanks& query, std::size_t k);
double recall_within(const QueryRanks& query, std::size_t k);

/// The 95% bootstrap interval of Σ measure / Σ weight. Cliques are drawn whole, because the queries
/// of one clique succeed and fail together.
std::array<double, 2> interval(
    std::span<const QueryRanks> queries, const Measure& measure,
    const Measure& weight = [](const QueryRanks&) { return 1; });

/// There is at least one query, each has a rank, and those of a clique stand together.
Scores score(std::span<const QueryRanks> queries);

/// The places of at most `count` queries that some rival beat a cover for, the worst first.
std::vector<std::size_t> worst_queries(std::span<const QueryRanks> queries, std::size_t count);

bool have_same_queries(const Evaluation& one, const Evaluation& other);

}  // namespace coverseek
