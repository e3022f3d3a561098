#include "search/ranker.hpp"

#include "align/score.hpp"
#include "search/vector_ranker.hpp"

namespace coverseek {

std::unique_ptr<Ranker> Ranker::make(const Store& store, const System& system, Keys keys,
                                     const Runtime& runtime, KeptData earlier) {
  if (system.has_network())
    return network_ranker(store, system, std::move(keys), runtime, std::move(earlier));
  return std::make_unique<VectorRanker>(store, system, std::move(keys), runtime,
                                        std::move(earlier));
}

Ranker::Ranker(const Store& store, System system, Keys keys, Runtime runtime, KeptData earlier)
    : candidates(store, std::move(keys)),
      kept(std::move(earlier)),
      store_(store),
      system_(std::move(system)),
      runtime_(std::move(runtime)),
      depth_(std::min(system_.settings().rerank, candidates.size())) {
  if (depth_ == 0 || has_chroma(store)) return;
  runtime_.notice("the catalog has no chroma to align, so nothing is reranked");
  depth_ = 0;
}

void Ranker::for_each_batch(std::span<const Key> keys, std::size_t most, std::string_view stage,
                            const std::function<void(std::span<const Query>)>& rank) {
  const bool needs_chroma = depth_ > 0 || system_.has_network();
  const Progress progress(runtime_, stage, keys.size());
  for (std::size_t done = 0; done < keys.size(); progress.reach(done)) {
    const auto some = keys.subspan(done, std::min(most, keys.size() - done));
    const ChromaBatch tracks =
        needs_chroma ? ChromaBatch(store_, some, batch_beats) : ChromaBatch();
    std::vector<Query> queries(needs_chroma ? tracks.size() : some.size());
    for (std::size_t q = 0; q < queries.size(); ++q) {
      queries[q] = {.self = some[q], .is_stored = true};
      if (needs_chroma) queries[q].track = {tracks.chroma[q], tracks.times[q]};
    }
    rank(queries);
    done += queries.size();
  }
}

CatalogIndex& Ranker::index() {
  if (!index_) index_.emplace(store_, network(), candidates.keys, kept, runtime_);
  return *index_;
}

std::vector<QuerySections> Ranker::prepare_queries(std::span<const Query> queries, bool to_align) {
  const std::span<const Bytes> stored = index().tracks().signatures;
  std::vector<Chroma> tracks;
  std::vector<Bytes> known;
  for (const Query& query : queries) {
    if (query.track.chroma.empty()) continue;
    tracks.push_back(query.track.chroma);
    const bool is_known =
        query.is_stored && !stored.empty() && contains(candidates.keys, query.self);
    known.push_back(is_known ? stored[position(candidates.keys, query.self)] : Bytes());
  }
  std::vector<QuerySections> all(queries.size());
  if (tracks.empty()) return all;
  if (!make_queries_) make_queries_.emplace(network(), runtime_);
  std::vector<QuerySections> made = (*make_queries_)(tracks, known, to_align);
  for (std::size_t q = 0, next = 0; q < queries.size(); ++q) {
    if (!queries[q].track.chroma.empty()) all[q] = std::move(made[next++]);
  }
  return all;
}

void Ranker::align(const QuerySections& query, Head& list) {
  if (query.records.empty() || list.empty()) return;
  std::vector<std::uint32_t> rows(list.size());
  std::ranges::transform(list, rows.begin(), &Aligned::row);
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  const std::vector<Outcome> outcomes = index().align(query, rows);
  for (Aligned& entry : list) {
    entry.best = outcomes[position(rows, entry.row)];
    entry.merit = score_of(entry.best, query.size(), index().tracks().sections(entry.row));
  }
}

}  // namespace coverseek
