#include "coverseek/evaluate.hpp"

#include <unordered_map>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "index/track_vectors.hpp"
#include "model/parameters.hpp"
#include "search/ranker.hpp"
#include "search/scores.hpp"

namespace coverseek {
namespace {

/// The tracks that every model has a vector for.
Keys common_tracks(const Store& store, std::span<const System> systems, const EvalOptions& options,
                   const Runtime& runtime) {
  if (systems.empty()) fail<UsageError>("there is no model to evaluate");
  Keys keys;
  std::size_t most = 0;
  for (const System& system : systems) {
    const Keys own = tracks_with_vectors(store, system, options.only);
    keys = &system == systems.data() ? own : intersection(keys, own);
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

using RowList = std::vector<std::uint32_t>;

/// The rows of those of each group's tracks that are candidates.
std::vector<RowList> rows_of(const std::vector<Keys>& groups, const Keys& candidates) {
  std::vector<RowList> rows(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const Key key : groups[i]) {
      if (contains(candidates, key)) rows[i].push_back(position(candidates, key));
    }
  }
  return rows;
}

/// For each group of tracks, whether the system's model saw the label of any of them.
std::vector<bool> trained_on(const Store& store, const System& system,
                             const std::vector<Keys>& groups) {
  std::vector<bool> seen(groups.size());
  if (system.is_imported() || system.model().parameters().labelled.empty()) return seen;
  Keys keys;
  for (const Keys& group : groups) keys.insert(keys.end(), group.begin(), group.end());
  const std::vector<TrackEntry> entries = track_entries(store, keys);
  for (std::size_t i = 0, entry = 0; i < groups.size(); ++i) {
    for (const std::size_t end = entry + groups[i].size(); entry < end; ++entry)
      seen[i] = seen[i] || std::ranges::binary_search(system.model().parameters().labelled,
                                                      entries[entry].fingerprint);
  }
  return seen;
}

}  // namespace

std::vector<Evaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                 const Cliques& cliques, const EvalOptions& options,
                                 const Runtime& runtime) {
  const Store& store = catalog.store();
  const Keys candidates = common_tracks(store, systems, options, runtime);
  Evaluation blank{.coverage = coverage_of(store, all_names(cliques), candidates, options)};

  const std::vector<Keys> whole_works = find_cliques(store, cliques);
  const std::vector<RowList> works = rows_of(whole_works, candidates);
  const std::vector<RowList> copies = rows_of(find_cliques(store, options.duplicates), candidates);
  find_listed(store, all_names(options.duplicates), "listed duplicates", runtime);
  if (options.only) find_listed(store, *options.only, "tracks of --only", runtime);
  std::unordered_map<std::uint32_t, std::span<const std::uint32_t>> duplicates;
  for (const RowList& group : copies) {
    for (const std::uint32_t row : group) duplicates[row] = group;
  }

  Keys keys;  // of the queries
  std::vector<Relatives> relatives;
  std::size_t largest = 1;
  for (std::size_t work = 0; work < works.size(); ++work) {
    for (const std::uint32_t row : works[work]) {
      const auto own = duplicates[row];
      const auto is_cover = [&](std::uint32_t other) {
        return other != row && !contains(own, other);
      };
      if (std::ranges::none_of(works[work], is_cover)) continue;
      keys.push_back(candidates[row]);
      relatives.push_back({works[work], own});
      blank.queries.push_back({.clique = work});
      largest = std::max(largest, works[work].size() + own.size());
    }
  }
  if (keys.empty()) fail_for_want_of("no pair of covers", store, blank.coverage);
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::size_t>>
      by_chroma;  // in each work
  for (std::size_t q = 0; TrackEntry & entry : track_entries(store, keys)) {
    if (entry.beats > 0) by_chroma[{blank.queries[q].clique, entry.fingerprint}].push_back(q);
    blank.queries[q++].id = std::move(entry.track.id);
  }
  for (const auto& [content, same] : by_chroma) {
    for (const std::size_t q : same) {
      blank.coverage.identical +=
          std::ranges::any_of(same,
                              [&](std::size_t other) {
                                return other != q && !contains(relatives[q].duplicates,
                                                               position(candidates, keys[other]));
                              })
              ? 1
              : 0;
    }
  }

  embed_together(store, systems, candidates, runtime);
  std::vector<Evaluation> evaluations;
  for (const System& system : systems) {
    notice_mixed_front_ends(store, system, runtime);
    auto& [coverage, scores, queries] = evaluations.emplace_back(blank);
    const auto ranker = Ranker::make(store, system, candidates, runtime);
    constexpr std::size_t most_pairs = 1 << 22;  // of a query and a relative, in a batch
    const std::size_t batch =
        std::min(ranker->begin(keys.size(), true), divide_up(most_pairs, largest));
    auto next = queries.begin();
    ranker->for_each_batch(keys, batch, "ranking", [&, first = next](std::span<const Query> some) {
      for (auto& ranks : ranker->cover_ranks(some, std::span(relatives).subspan(next - first)))
        next++->ranks = std::move(ranks);
    });

    const std::vector<bool> seen = trained_on(store, system, whole_works);
    for (const QueryRanks& query : queries) coverage.trained_on += seen[query.clique] ? 1 : 0;
    coverage.rerank = std::min(ranker->depth(), candidates.size() - 1);
    coverage.device = runtime.device();
    scores = score(queries);
  }
  return evaluations;
}

std::vector<TripletEvaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options, const Runtime& runtime) {
  const Store& store = catalog.store();
  Names listed;
  for (const auto& [query, cover, other] : triplets)
    listed.insert(listed.end(), {query, cover, other});
  const Keys keys = find_tracks(store, listed);
  const Keys candidates =
      intersection(common_tracks(store, systems, options, runtime), to_key_set(keys));
  Coverage coverage = coverage_of(store, listed, candidates, options);

  Keys queries;
  std::vector<Keys> cliques;  // each query with its cover
  std::vector<Head> rivals;   // its cover and its other track
  for (auto three = keys.begin(); three != keys.end(); three += 3) {
    if (!std::all_of(three, three + 3, [&](Key key) { return contains(candidates, key); }))
      continue;
    const auto entry = [&](Key key) {
      return Aligned{{.row = static_cast<std::uint32_t>(position(candidates, key))}};
    };
    queries.push_back(three[0]);
    cliques.push_back({three[0], three[1]});
    rivals.push_back({entry(three[1]), entry(three[2])});
  }
  if (queries.empty()) fail_for_want_of("no whole triplet", store, coverage);
  const std::vector<TrackEntry> entries = track_entries(store, candidates);
  for (const Keys& two : cliques) {
    const TrackEntry &query = entries[position(candidates, two[0])],
                     &cover = entries[position(candidates, two[1])];
    coverage.identical += query.beats > 0 && query.fingerprint == cover.fingerprint ? 1 : 0;
  }

  embed_together(store, systems, candidates, runtime);
  std::vector<TripletEvaluation> evaluations;
  for (const System& system : systems) {
    notice_mixed_front_ends(store, system, runtime);
    TripletEvaluation& result =
        evaluations.emplace_back(TripletEvaluation{coverage, queries.size()});
    const auto ranker = Ranker::make(store, system, candidates, runtime);
    auto next = rivals.begin();
    ranker->for_each_batch(queries, 2048, "ranking", [&](std::span<const Query> some) {
      std::vector<Head> lists(next, next + std::ssize(some));
      next += std::ssize(some);
      ranker->score(some, lists);
      for (const Head& two : lists) result.right += two[0].standing() < two[1].standing() ? 1 : 0;
    });
    result.coverage.trained_on = std::ranges::count(trained_on(store, system, cliques), true);
    result.coverage.rerank = ranker->depth() > 0 ? 2 : 0;
    result.coverage.device = runtime.device();
  }
  return evaluations;
}

}  // namespace coverseek
