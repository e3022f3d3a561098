#pragma once

#include <memory>
#include <span>
#include <string>

#include "coverseek/search.hpp"
#include "search/labels.hpp"
#include "search/reranker.hpp"

namespace coverseek {

/// A query that is ready to be answered. It has a vector or a problem.
struct Query {
  std::string name;
  Probe probe;
  std::string problem;
};

/// From queries to answers: ranks, reranks, explains and names the matches.
class Answerer {
 public:
  Answerer(const Store& store, Model model, Keys candidates, Runtime runtime);

  [[nodiscard]] const Keys& candidates() const { return candidates_; }
  /// Computes those that are missing, the first time.
  const TrackVectors& vectors() { return ranker().vectors(); }
  /// Starts a job of this many queries, and returns how many to give at a time.
  std::size_t begin(std::size_t queries, std::size_t k, bool have_chroma = true);
  void answer(std::span<const Query> queries, std::size_t k, const AnswerSink& sink);

 private:
  struct Ranking {
    std::vector<Neighbour> best;             ///< at most k
    std::vector<BestHypothesis> hypotheses;  ///< of the first of them
    std::size_t aligned = 0;
  };

  Ranker& ranker();
  std::vector<Ranking> rank(std::span<const Probe> probes, std::size_t k);
  std::vector<std::vector<Match>> describe(std::span<const Probe> probes,
                                           std::span<const Ranking> rankings);
  [[nodiscard]] std::size_t rivals_of(const Probe& probe) const;

  const Store& store_;
  Model model_;
  Keys candidates_;
  Runtime runtime_;
  TrackLabels labels_{store_, candidates_};
  std::unique_ptr<Ranker> ranker_;
  std::unique_ptr<Reranker> reranker_;
};

}  // namespace coverseek
