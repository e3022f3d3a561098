#include "search/ranker.hpp"

#include <algorithm>
#include <unordered_set>

#include "chroma/silence.hpp"
#include "chroma/tempo_views.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// A batch of queries has at most this many pairs to align.
constexpr std::size_t batch_pairs = 1 << 17;

/// A query's own vector can miss a cover whose beats are twice as fast or as slow, or one that is
/// only a part of a long query. These are the other ways to look at it.
std::vector<std::vector<Beat>> other_views(Chroma chroma) {
  const std::vector<Chroma> parts = sections(chroma);
  if (parts.size() == 1) return {at_half_tempo(parts[0]), at_double_tempo(parts[0])};
  std::vector<std::vector<Beat>> views;
  for (const Chroma part : parts) views.emplace_back(part.begin(), part.end());
  if (chroma.size() <= 2 * longest_sequence)
    views.push_back(at_half_tempo(without_silence(chroma)));
  return views;
}

/// Keeps in `kept` the `count` rows that are nearest in either list.
void merge_nearest(Head& kept, std::span<const Neighbour> more, std::size_t count) {
  for (const Neighbour& neighbour : more) kept.push_back({neighbour});
  std::ranges::inplace_merge(kept, kept.end() - std::ssize(more), {}, &Neighbour::distance);
  std::unordered_set<std::uint32_t> seen;
  std::erase_if(kept, [&](const Aligned& entry) {
    return seen.size() == count || !seen.insert(entry.row).second;
  });
}

}  // namespace

Ranker::Ranker(const Store& store, System system, TrackVectors vectors, const Runtime& runtime)
    : candidates(store, system, std::move(vectors), runtime),
      store_(store),
      system_(std::move(system)),
      runtime_(runtime),
      depth_(std::min(system_.settings().rerank, candidates.size())),
      align_(aligner_of(runtime)) {
  if (depth_ == 0 || has_chroma(store)) return;
  runtime.notice("the catalog has no chroma to align, so nothing is reranked");
  depth_ = 0;
}

std::size_t Ranker::begin(std::size_t queries, bool have_chroma) {
  const std::size_t pairs = have_chroma ? depth_ : 0;
  runtime_.context().expect_work(
      static_cast<double>(queries) *
      (candidates.query_work() + pair_work * static_cast<double>(pairs)));
  return pairs == 0 ? 1 << 14 : std::clamp<std::size_t>(batch_pairs / pairs, 1, 2048);
}

Matrix<float> Ranker::embed(std::span<const Chroma> tracks) {
  if (tracks.empty()) return {};
  if (!embedder_) embedder_.emplace(make_plan(system_.model().parameters()), runtime_);
  return (*embedder_)(tracks);
}

void Ranker::for_each_batch(std::span<const Key> keys, std::size_t most, std::string_view stage,
                            const std::function<void(std::span<Query>)>& rank) {
  const Progress progress(runtime_, stage, keys.size());
  for (std::size_t done = 0; done < keys.size(); progress.reach(done)) {
    const auto some = keys.subspan(done, std::min(most, keys.size() - done));
    const ChromaBatch tracks = depth_ > 0 ? ChromaBatch(store_, some, batch_beats) : ChromaBatch();
    std::vector<Query> queries(depth_ > 0 ? tracks.size() : some.size());
    for (std::size_t q = 0; q < queries.size(); ++q) {
      queries[q] = {candidates.vectors.of(some[q]), some[q]};
      if (depth_ > 0) queries[q].track = {tracks.chroma[q], tracks.times[q]};
    }
    rank(queries);
    done += queries.size();
  }
}

std::vector<Top> Ranker::top(std::span<const Query> queries, std::size_t k) {
  std::vector<Top> tops(queries.size());
  std::vector<Head> first = heads(queries);
  bool needs_rest = false;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    tops[q].aligned = first[q].size();
    needs_rest = needs_rest || first[q].size() < k;
  }
  candidates.break_ties(first, &Aligned::standing, k);

  // A head of h tracks leaves k − h places. At most h of the k nearest tracks are in the head, so
  // the others are enough to fill those.
  auto nearest = candidates.nearest(queries, needs_rest ? k : 0);
  for (std::size_t q = 0; q < queries.size(); ++q) {
    std::unordered_set<std::uint32_t> in_head;
    for (const Aligned& entry : first[q]) in_head.insert(entry.row);
    if (!in_head.empty())
      std::erase_if(nearest[q], [&](const Neighbour& n) { return in_head.contains(n.row); });
    nearest[q].resize(std::min(nearest[q].size(), k - first[q].size()));
    tops[q].head = std::move(first[q]);
    tops[q].rest = std::move(nearest[q]);
  }
  return tops;
}

/// In the order of their standing. A query with no chroma gets an empty head.
std::vector<Head> Ranker::heads(std::span<const Query> queries) {
  if (depth_ == 0) return std::vector<Head>(queries.size());
  std::vector<Head> lists = shortlists(queries);
  score(queries, lists);
  runtime_.context().workers().for_each(lists.size(), [&](std::size_t q, std::size_t) {
    std::ranges::sort(lists[q], {}, &Aligned::standing);
  });
  return lists;
}

/// The rows of the heads: those that are nearest to a query in any of its views.
std::vector<Head> Ranker::shortlists(std::span<const Query> queries) {
  std::vector<Head> lists(queries.size());
  std::vector<Query> lookups;
  std::vector<std::size_t> owners;  // the query of each lookup
  std::vector<std::vector<Beat>> views;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (queries[q].track.chroma.empty()) continue;
    if (depth_ == candidates.size()) {
      for (std::uint32_t row = 0; row < depth_; ++row) {
        if (candidates.keys()[row] != queries[q].self) lists[q].push_back({{0, row}});
      }
      continue;
    }
    lookups.push_back(queries[owners.emplace_back(q)]);
    for (auto& view : other_views(queries[q].track.chroma)) {
      if (!why_no_vector(system_, view.size()).empty()) continue;
      views.push_back(std::move(view));
      lookups.push_back({nullptr, queries[owners.emplace_back(q)].self});
    }
  }
  const Matrix<float> vectors = embed(std::vector<Chroma>(views.begin(), views.end()));
  for (std::size_t view = 0; Query & lookup : lookups) {
    if (lookup.vector == nullptr) lookup.vector = vectors[view++].data();
  }

  auto owner = owners.begin();
  coverseek::for_each_batch(lookups, 4 * divide_up(batch_pairs, depth_), runtime_,
                            "finding candidates", [&](auto some) {
                              for (const auto& nearest : candidates.nearest(some, depth_))
                                merge_nearest(lists[*owner++], nearest, depth_);
                            });
  return lists;
}

void Ranker::score(std::span<const Query> queries, std::vector<Head>& lists) {
  if (depth_ > 0) align(queries, lists);
  runtime_.context().workers().for_each(queries.size(), [&](std::size_t q, std::size_t) {
    candidates.check_finite({&queries[q].vector, 1});
    for (Aligned& entry : lists[q]) {
      candidates.check_finite(candidates.vectors.rows().slice(entry.row, 1).pointers);
      entry.distance = candidates.distance(queries[q], entry.row);
    }
  });
}

/// Goes through the candidates in the catalog's order, so that each is read and prepared only once
/// for all the queries.
void Ranker::align(std::span<const Query> queries, std::vector<Head>& lists) {
  const Workers& workers = runtime_.context().workers();
  std::vector<Chroma> chroma;
  for (const Query& query : queries) chroma.push_back(query.track.chroma);
  const std::vector<Sections> prepared = prepare_sections(chroma, workers);

  struct Wanted {
    Aligned* entry;
    std::uint32_t query;
    Key key;
  };
  std::vector<Wanted> wanted;
  double work = 0;
  for (std::uint32_t q = 0; q < queries.size(); ++q) {
    if (std::ranges::all_of(prepared[q], &Section::featureless)) continue;
    for (Aligned& entry : lists[q]) wanted.push_back({&entry, q, candidates.keys()[entry.row]});
    work += pair_work * static_cast<double>(prepared[q].size() * lists[q].size());
  }
  runtime_.context().expect_work(work);
  std::ranges::sort(wanted, {}, &Wanted::key);
  Keys keys;
  for (const Wanted& pair : wanted) {
    if (keys.empty() || keys.back() != pair.key) keys.push_back(pair.key);
  }

  const std::size_t most = std::min<std::size_t>(256 * workers.size(), 8192);
  const Progress progress(runtime_, "aligning", wanted.size());
  auto next = wanted.begin();
  for (std::span<const Key> rest = keys; !rest.empty(); progress.reach(next - wanted.begin())) {
    const ChromaBatch tracks(store_, rest.first(std::min(most, rest.size())), 1024 * most);
    const auto batch = std::exchange(rest, rest.subspan(tracks.size())).first(tracks.size());
    const auto end = std::ranges::upper_bound(next, wanted.end(), batch.back(), {}, &Wanted::key);
    std::ranges::stable_sort(next, end, {}, &Wanted::query);
    std::vector<Pair> pairs;
    for (const Wanted& pair : std::span(next, end))
      pairs.push_back({pair.query, static_cast<std::uint32_t>(position(batch, pair.key))});
    for (const BestHypothesis& best :
         align_pairs(prepared, prepare_sections(tracks.chroma, workers), pairs, align_, runtime_))
      next++->entry->best = best;
  }
}

}  // namespace coverseek
