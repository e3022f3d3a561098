#pragma once

#include <span>
#include <vector>

#include "search/ranker.hpp"

namespace coverseek {

/// A candidate that was aligned with the query.
struct Contender : Neighbour {
  BestHypothesis best;

  /// Lower is better.
  [[nodiscard]] std::pair<double, double> standing() const { return {-best.score, distance}; }
};

/// The head of each query's ranking, for `search` and `eval` alike. The other candidates follow it
/// in the order of their distances.
class Reranker {
 public:
  Reranker(const Store& store, Model model, Ranker& ranker, Runtime runtime)
      : store_(store), model_(std::move(model)), ranker_(ranker), runtime_(std::move(runtime)) {}

  /// How many probes to give at a time.
  [[nodiscard]] std::size_t batch_size() const;
  /// For each probe, the ranker's depth of candidates in the order of their standing. A probe with
  /// no chroma gets none. The ranker has been prepared.
  std::vector<std::vector<Contender>> rerank(std::span<const Probe> probes);

 private:
  std::vector<std::vector<Contender>> shortlists(std::span<const Probe> probes);
  void align(std::span<const Probe> probes, std::vector<std::vector<Contender>>& lists);

  const Store& store_;
  Model model_;
  Ranker& ranker_;
  Runtime runtime_;
  Backend* backend_ = nullptr;
  std::unique_ptr<Aligner> aligner_;
};

}  // namespace coverseek
