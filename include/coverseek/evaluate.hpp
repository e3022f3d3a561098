#pragma once

// Scores for systems, by the rules in docs/evaluation.md. Several systems are scored on the same
// tracks: those that all of them have a vector for. Models that differ only in their chains share
// the work of embedding.

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coverseek/catalog.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

struct EvalOptions {
  std::optional<Names> only;
  Cliques duplicates;  ///< a query's duplicates are left out of its ranking
};

/// What a score was computed on.
struct Coverage {
  std::size_t candidates = 0;  ///< the tracks ranked; each query faces the others
  std::size_t listed = 0;      ///< the tracks in the list
  std::size_t absent = 0;      ///< of those, the ones that are not in the catalog
  std::size_t dropped = 0;     ///< and the ones with no vector: too short, or not imported
  std::size_t trained_on = 0;  ///< the queries whose clique the model was trained on
  std::size_t rerank = 0;      ///< how many candidates each query was aligned with
  std::string device;
  std::string first_absent;   ///< as the list names it
  std::size_t identical = 0;  ///< the queries with a cover that has the very same chroma
};

struct QueryRanks {
  std::string id;
  std::size_t clique = 0;            ///< its place in the list
  std::vector<std::uint32_t> ranks;  ///< of its covers, ascending from 1
};

struct Scores {
  double map = 0;
  std::array<double, 2> map_interval{};  ///< 95%, by bootstrap over cliques
  double average_rank = 0;               ///< over all pairs of a query and a cover
  double average_rank_per_query = 0;
  double mean_first_rank = 0;
  double mrr = 0;
  std::map<std::size_t, double> precision_at;  ///< 1 and 10
};

struct Evaluation {
  Coverage coverage;
  Scores scores;
  std::vector<QueryRanks> queries;
};

/// One for each system.
std::vector<Evaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                 const Cliques& cliques, const EvalOptions& options = {},
                                 const Runtime& runtime = Runtime());

struct TripletEvaluation {
  Coverage coverage;
  std::size_t triplets = 0;  ///< those whose three tracks all have a vector
  std::size_t right = 0;     ///< the cover does strictly better than the other track
};

std::vector<TripletEvaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options = {},
                                        const Runtime& runtime = Runtime());

}  // namespace coverseek
