#pragma once

// What the calls that evaluate take and give.

#include "choices.hpp"

namespace coverseek::python {

/// Python's `Distances`. It remembers where its values came from, so that it can be pickled.
struct GivenDistances {
  Distances distances;
  std::shared_ptr<const nb::object> source;  ///< an array, or a file's absolute path
};

using Scored = std::variant<System, GivenDistances>;
using ScoredChoice = std::optional<std::variant<System, GivenDistances, Path>>;
using MaybeCatalog = std::optional<CatalogFolder>;

inline std::optional<Catalog> open_any(const MaybeCatalog& folder) {
  return folder ? std::optional(folder->open()) : std::nullopt;
}

inline Contender contender_of(const Scored& scored) {
  if (const System* system = std::get_if<System>(&scored)) return *system;
  return std::get<GivenDistances>(scored).distances;
}

/// Python's `Evaluation`, which keeps its model for the report.
struct Evaluated : Scores {
  Coverage coverage;
  std::vector<QueryRanks> queries;
  Scored model;

  [[nodiscard]] Evaluation evaluation() const { return {coverage, *this, queries}; }
};

/// The same for triplets.
struct TripletsEvaluated : TripletEvaluation {
  Scored model;
};

/// Evaluations as the library takes them.
struct EvaluationList {
  explicit EvaluationList(const std::vector<Evaluated>& results) {
    for (const Evaluated& result : results) {
      contenders.push_back(contender_of(result.model));
      evaluations.push_back(result.evaluation());
    }
  }

  std::vector<Contender> contenders;
  std::vector<Evaluation> evaluations;
};

}  // namespace coverseek::python
