#include "coverseek/evaluate.hpp"

#include <unordered_map>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "index/front_ends.hpp"
#include "index/together.hpp"
#include "model/parameters.hpp"
#include "search/ranks.hpp"
#include "search/scores.hpp"

namespace coverseek {
namespace {

/// The tracks that every model has a vector for.
Keys common_tracks(const Store& store, std::span<const Model> models, const EvalOptions& options,
                   const Runtime& runtime) {
  if (models.empty()) fail<UsageError>("there is no model to evaluate");
  Keys keys;
  std::size_t most = 0;
  for (const Model& model : models) {
    const Keys own = tracks_with_vectors(store, model, options.only);
    keys = &model == models.data() ? own : intersection(keys, own);
    most = std::max(most, own.size());
  }
  if (keys.size() < most) {
    runtime.notice(fmt::format(
        "the models are scored on the {} tracks that all have a vector for; alone, one has {}",
        keys.size(), most));
  }
  return keys;
}

/// Tracks that `only` leaves out are not missing: the user asked for that.
Coverage coverage_of(const Store& store, Names listed, const Keys& candidates,
                     const EvalOptions& options) {
  std::ranges::sort(listed);
  listed.erase(std::ranges::unique(listed).begin(), listed.end());
  const Keys found = find_tracks(store, listed);
  Coverage coverage{.candidates = candidates.size()};
  const std::optional<NameSet> only =
      options.only ? std::optional(NameSet(*options.only)) : std::nullopt;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (found[i] != 0 || (only && !only->matches(listed[i]))) continue;
    if (coverage.absent++ == 0) coverage.first_absent = listed[i];
  }
  const Keys present = intersection(to_key_set(found), select_tracks(store, 0, options.only));
  coverage.dropped = difference(present, candidates).size();
  coverage.listed = present.size() + coverage.absent;
  return coverage;
}

[[noreturn]] void fail_for_want_of(std::string_view what, const Store& store,
                                   const Coverage& coverage) {
  fail("{}: has {} to score: of the {} listed tracks, {} are absent and {} have no vector{}",
       store.folder().string(), what, coverage.listed, coverage.absent, coverage.dropped,
       coverage.absent > 0 ? fmt::format("; no track is named '{}'", coverage.first_absent) : "");
}

std::vector<Keys> among_candidates(std::vector<Keys> cliques, const Keys& candidates) {
  for (Keys& clique : cliques)
    std::erase_if(clique, [&](Key key) { return !contains(candidates, key); });
  return cliques;
}

Names all_names(const Cliques& cliques) {
  Names names;
  for (const Names& clique : cliques) names.insert(names.end(), clique.begin(), clique.end());
  return names;
}

/// Whether the cover does strictly better than the other track.
bool is_right(const Store& store, const Ranker& ranker, std::span<const Key> three,
              const Runtime& runtime) {
  const auto standing = [&](Key key) {
    Contender contender{{ranker.distance(ranker.vectors().of(three[0]), key)}};
    if (ranker.depth() > 0) {
      const ChromaBatch tracks(store, std::array{three[0], key});
      contender.best.score = compare(tracks.track(0), tracks.track(1), runtime).alignment.score;
    }
    return contender.standing();
  };
  return standing(three[1]) < standing(three[2]);
}

bool was_trained_on(const Store& store, const Model& model, std::span<const Key> clique) {
  const auto& labelled = model.parameters().labelled;
  return !labelled.empty() &&
         std::ranges::any_of(track_entries(store, clique), [&](const auto& entry) {
           return std::ranges::binary_search(labelled, entry.fingerprint);
         });
}

}  // namespace

std::vector<Evaluation> evaluate(const Catalog& catalog, std::span<const Model> models,
                                 const Cliques& cliques, const EvalOptions& options,
                                 const Runtime& runtime) {
  const Store& store = catalog.store();
  const Keys candidates = common_tracks(store, models, options, runtime);
  Evaluation blank{.coverage = coverage_of(store, all_names(cliques), candidates, options)};

  const std::vector<Keys> whole_works = find_cliques(store, cliques);
  const std::vector<Keys> works = among_candidates(whole_works, candidates);
  const std::vector<Keys> copies =
      among_candidates(find_cliques(store, options.duplicates), candidates);
  find_listed(store, all_names(options.duplicates), "listed duplicates", runtime);
  if (options.only) find_listed(store, *options.only, "tracks of --only", runtime);
  const Keys none;
  std::unordered_map<Key, const Keys*> duplicates;
  for (const Keys& group : copies) {
    for (const Key key : group) duplicates[key] = &group;
  }

  std::vector<RankQuery> queries;
  for (std::size_t work = 0; work < works.size(); ++work) {
    const Keys& clique = works[work];
    const std::vector<TrackEntry> entries = track_entries(store, clique);
    for (std::size_t i = 0; i < clique.size(); ++i) {
      const Keys* own = duplicates.try_emplace(clique[i], &none).first->second;
      const auto is_cover = [&](Key key) { return key != clique[i] && !contains(*own, key); };
      if (std::ranges::none_of(clique, is_cover)) continue;
      queries.push_back({clique[i], &clique, own});
      blank.queries.push_back({entries[i].id, work, {}});
    }
  }
  if (queries.empty()) fail_for_want_of("no pair of covers", store, blank.coverage);

  embed_together(store, models, candidates, runtime);
  std::vector<Evaluation> evaluations;
  for (const Model& model : models) {
    notice_mixed_front_ends(store, model, runtime);
    Evaluation& evaluation = evaluations.emplace_back(blank);
    Ranker ranker(store, model, candidates, runtime);
    evaluation.coverage.device = ranker.prepare(queries.size(), ranker.depth());
    evaluation.coverage.rerank = std::min(ranker.depth(), candidates.size() - 1);
    Reranker reranker(store, model, ranker, runtime);
    auto ranks = cover_ranks(store, ranker, reranker, queries, runtime);
    std::vector<bool> seen;
    for (const Keys& work : whole_works) seen.push_back(was_trained_on(store, model, work));
    for (std::size_t q = 0; q < queries.size(); ++q) {
      evaluation.queries[q].ranks = std::move(ranks[q]);
      evaluation.coverage.trained_on += seen[evaluation.queries[q].clique] ? 1 : 0;
    }
    evaluation.scores = score(evaluation.queries);
  }
  return evaluations;
}

std::vector<TripletEvaluation> evaluate(const Catalog& catalog, std::span<const Model> models,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options, const Runtime& runtime) {
  const Store& store = catalog.store();
  Names listed;
  for (const auto& [query, cover, other] : triplets)
    listed.insert(listed.end(), {query, cover, other});
  const Keys keys = find_tracks(store, listed);
  const Keys candidates =
      intersection(common_tracks(store, models, options, runtime), to_key_set(keys));
  const Coverage coverage = coverage_of(store, listed, candidates, options);

  std::vector<std::span<const Key>> whole;
  for (std::size_t first = 0; first < keys.size(); first += 3) {
    const auto three = std::span(keys).subspan(first, 3);
    if (std::ranges::all_of(three, [&](Key key) { return contains(candidates, key); }))
      whole.push_back(three);
  }
  if (whole.empty()) fail_for_want_of("no whole triplet", store, coverage);

  embed_together(store, models, candidates, runtime);
  std::vector<TripletEvaluation> evaluations;
  for (const Model& model : models) {
    notice_mixed_front_ends(store, model, runtime);
    const Ranker ranker(store, model, candidates, runtime);
    TripletEvaluation& evaluation =
        evaluations.emplace_back(TripletEvaluation{coverage, whole.size()});
    evaluation.coverage.device = runtime.device();
    evaluation.coverage.rerank = ranker.depth() > 0 ? 2 : 0;
    for (const auto three : whole) {
      evaluation.right += is_right(store, ranker, three, runtime) ? 1 : 0;
      evaluation.coverage.trained_on += was_trained_on(store, model, three.first(2)) ? 1 : 0;
    }
  }
  return evaluations;
}

}  // namespace coverseek
