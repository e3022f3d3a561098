#include "coverseek/evaluate.hpp"
#include "search/retrieval.hpp"

namespace coverseek {

std::vector<TripletEvaluation> evaluate(const std::optional<Catalog>& catalog,
                                        std::span<const Contender> contenders,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options, const Runtime& runtime) {
  const EvalTracks tracks(catalog, contenders);
  Names listed;
  for (const auto& [query, cover, other] : triplets)
    listed.insert(listed.end(), {query, cover, other});
  const Keys keys = tracks.find(listed);
  const EvalOptions limits{.only = options.only};
  Selection selection(tracks, contenders, limits, runtime);
  for (Keys* side : {&selection.queries, &selection.references})
    *side = intersection(*side, to_key_set(keys));
  Coverage coverage = selection.coverage(tracks, listed, limits);

  Keys queries, covers;
  std::vector<Keys> cliques;  // each query with its cover
  std::vector<Retrieval::Contest> contests;
  for (auto three = keys.begin(); three != keys.end(); three += 3) {
    const Retrieval::Contest contest{row_among(selection.references, three[1]),
                                     row_among(selection.references, three[2])};
    if (!contains(selection.queries, three[0]) || std::ranges::count(contest, no_track) > 0)
      continue;
    cliques.push_back({queries.emplace_back(three[0]), covers.emplace_back(three[1])});
    contests.push_back(contest);
  }
  if (queries.empty()) fail_for_want_of("no whole triplet", tracks, coverage);
  const std::vector<TrackEntry> firsts = tracks.entries(queries), seconds = tracks.entries(covers);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (firsts[i].beats > 0 && firsts[i].fingerprint == seconds[i].fingerprint)
      ++coverage.identical;
  }

  prepare_systems(tracks, contenders, selection.all(), runtime);
  std::vector<TripletEvaluation> evaluations;
  for (const Contender& contender : contenders) {
    const auto retrieval = Retrieval::make(tracks, contender, selection.references, runtime);
    const std::size_t right = retrieval->wins(queries, contests);
    coverage.trained_on = std::ranges::count(trained_on(tracks, contender, cliques), true);
    coverage.rerank = retrieval->depth() > 0 ? 2 : 0;
    coverage.device = retrieval->device();
    evaluations.push_back({coverage, queries.size(), right});
  }
  return evaluations;
}

std::vector<TripletEvaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options, const Runtime& runtime) {
  return evaluate(catalog, std::vector<Contender>(systems.begin(), systems.end()), triplets,
                  options, runtime);
}

}  // namespace coverseek
