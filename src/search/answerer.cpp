#include "search/answerer.hpp"

#include <algorithm>

#include "backend/context.hpp"

namespace coverseek {

Answerer::Answerer(const Store& store, Model model, Keys candidates, Runtime runtime)
    : store_(store),
      model_(std::move(model)),
      candidates_(std::move(candidates)),
      runtime_(std::move(runtime)) {}

Ranker& Answerer::ranker() {
  if (!ranker_) {
    ranker_ = std::make_unique<Ranker>(store_, model_, candidates_, runtime_);
    reranker_ = std::make_unique<Reranker>(store_, model_, *ranker_, runtime_);
  }
  return *ranker_;
}

std::size_t Answerer::begin(std::size_t queries, std::size_t k, bool have_chroma) {
  if (queries == 0) return 1;
  ranker().prepare(queries, have_chroma ? ranker().depth() : 0);
  // Large enough to fill a GPU, with a bound on the matches in memory.
  const std::size_t matches = std::clamp<std::size_t>(std::min(k, candidates_.size()), 1, 1 << 19);
  return std::min({(1 << 19) / matches, std::size_t{1} << 14,
                   have_chroma ? reranker_->batch_size() : SIZE_MAX});
}

std::vector<Answerer::Ranking> Answerer::rank(std::span<const Probe> probes, std::size_t k) {
  std::vector<Ranking> rankings(probes.size());
  if (probes.empty()) return rankings;
  auto heads = reranker_->rerank(probes);
  const bool needs_rest =
      std::ranges::any_of(heads, [&](const auto& head) { return head.size() < k; });
  // A head that is shorter than k holds fewer than k of the nearest, so those suffice for the rest.
  auto nearest = ranker_->nearest(probes, needs_rest ? k : 0);
  for (std::size_t q = 0; q < probes.size(); ++q) {
    auto& [best, hypotheses, aligned] = rankings[q];
    std::vector<Contender>& head = heads[q];
    aligned = head.size();
    if (head.size() > k) {
      head.erase(std::ranges::upper_bound(head, head[k - 1].standing(), {}, &Contender::standing),
                 head.end());
    }
    ranker_->order_ties(head,
                        [](const auto& a, const auto& b) { return a.standing() == b.standing(); });
    std::vector<std::uint32_t> taken;
    for (const Contender& contender : std::span(head).first(std::min(k, head.size()))) {
      best.push_back({contender.distance, taken.emplace_back(contender.row)});
      hypotheses.push_back(contender.best);
    }
    std::ranges::sort(taken);
    for (const Neighbour& neighbour : nearest[q]) {
      if (best.size() < k && !std::ranges::binary_search(taken, neighbour.row))
        best.push_back(neighbour);
    }
  }
  return rankings;
}

std::size_t Answerer::rivals_of(const Probe& probe) const {
  return candidates_.size() - (contains(candidates_, probe.self) ? 1 : 0);
}

/// Names the matches, and explains those that were aligned.
std::vector<std::vector<Match>> Answerer::describe(std::span<const Probe> probes,
                                                   std::span<const Ranking> rankings) {
  std::vector<std::uint32_t> rows;
  std::vector<std::pair<std::size_t, std::size_t>> aligned;  // a probe, and a place in its ranking
  Keys aligned_keys;
  for (std::size_t q = 0; q < rankings.size(); ++q) {
    for (const Neighbour& found : rankings[q].best) rows.push_back(found.row);
    for (std::size_t i = 0; i < rankings[q].hypotheses.size(); ++i) {
      aligned.emplace_back(q, i);
      aligned_keys.push_back(candidates_[rankings[q].best[i].row]);
    }
  }
  labels_.load(std::move(rows));

  const Workers& workers = runtime_.context().workers();
  std::vector<std::vector<Match>> matches(probes.size());
  workers.for_each(probes.size(), [&](std::size_t q, std::size_t) {
    matches[q].reserve(rankings[q].best.size());
    for (const auto& [distance, row] : rankings[q].best)
      matches[q].push_back({labels_[row].id, labels_[row].title, labels_[row].artist, distance});
  });
  const ChromaBatch tracks(store_, aligned_keys);
  workers.for_each(aligned.size(), [&](std::size_t pair, std::size_t) {
    const auto [q, i] = aligned[pair];
    matches[q][i].alignment = explain(probes[q].track, {tracks.chroma[pair], tracks.times[pair]},
                                      rankings[q].hypotheses[i], rivals_of(probes[q]))
                                  .alignment;
  });
  return matches;
}

void Answerer::answer(std::span<const Query> queries, std::size_t k, const AnswerSink& sink) {
  std::vector<Probe> probes;
  for (const Query& query : queries) {
    if (query.problem.empty() && k > 0) probes.push_back(query.probe);
  }
  const std::vector<Ranking> rankings = rank(probes, k);
  std::vector<std::vector<Match>> matches = describe(probes, rankings);

  std::size_t q = 0;
  for (const Query& query : queries) {
    Answer answer{.query = query.name,
                  .problem = query.problem,
                  .candidates = rivals_of(query.probe),
                  .device = runtime_.device()};
    if (query.problem.empty() && k > 0) {
      answer.rerank = rankings[q].aligned;
      if (answer.rerank > 0 && std::ranges::none_of(rankings[q].hypotheses, &BestHypothesis::score))
        notice_if_featureless(query.name, query.probe.track.chroma, runtime_);
      answer.matches = std::move(matches[q++]);
    }
    sink(answer);
  }
}

}  // namespace coverseek
