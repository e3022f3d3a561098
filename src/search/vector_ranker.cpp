#include "search/vector_ranker.hpp"

#include <algorithm>
#include <unordered_set>

#include "align/harmony.hpp"
#include "align/score.hpp"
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

VectorRanker::VectorRanker(const Store& store, const System& system, Keys keys,
                           const Runtime& runtime, KeptData earlier)
    : Ranker(store, system, std::move(keys), runtime, std::move(earlier)),
      search_(store, system, candidates,
              ensure_vectors(store, system, candidates.keys, runtime, &kept), runtime) {}

std::size_t VectorRanker::begin(std::size_t queries, bool have_chroma) {
  const std::size_t pairs = have_chroma ? depth_ : 0;
  runtime_.context().expect_work(static_cast<double>(queries) *
                                 (search_.query_work() + pair_work * static_cast<double>(pairs)));
  return pairs == 0 ? 1 << 14 : std::clamp<std::size_t>(batch_pairs / pairs, 1, 2048);
}

Matrix<float> VectorRanker::embed(std::span<const Chroma> tracks) {
  if (tracks.empty()) return {};
  if (!embedder_) embedder_.emplace(make_plan(system_.model().parameters()), runtime_);
  return (*embedder_)(tracks);
}

std::vector<Query> VectorRanker::with_vectors(std::span<const Query> queries) {
  std::vector<Query> complete(queries.begin(), queries.end());
  Keys others;
  std::vector<Chroma> tracks;
  const auto take_stored = [&](const TrackVectors& vectors) {
    for (Query& query : complete) {
      if (query.vector != nullptr || !query.is_stored) continue;
      const MatrixView<const float> own = vectors.segments_of(query.self);
      query.vector = own.data();
      query.segments = own.rows();
    }
  };
  take_stored(search_.vectors);
  for (const Query& query : complete) {
    if (query.vector != nullptr) continue;
    query.is_stored ? others.push_back(query.self) : tracks.push_back(query.track.chroma);
  }
  if (others.empty() && tracks.empty()) return complete;
  if (!others.empty()) {
    others_ = ensure_vectors(store_, system_, to_key_set(others), runtime_, &kept);
    take_stored(*others_);
  }
  embedded_ = embed(tracks);
  for (std::size_t row = 0; Query & query : complete) {
    if (query.vector == nullptr) query.vector = embedded_[row++].data();
  }
  return complete;
}

std::vector<Top> VectorRanker::top(std::span<const Query> given, std::size_t k, std::size_t depth) {
  const std::vector<Query> queries = with_vectors(given);
  std::vector<Top> tops(queries.size());
  std::vector<Head> first = heads(queries, depth);
  bool needs_rest = false;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    tops[q].aligned = first[q].size();
    needs_rest = needs_rest || first[q].size() < k;
  }
  candidates.break_ties(first, &Aligned::standing, k);

  // A head of h tracks leaves k − h places. At most h of the k nearest tracks are in the head, so
  // the others are enough to fill those.
  auto nearest = search_.nearest(queries, needs_rest ? k : 0);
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
std::vector<Head> VectorRanker::heads(std::span<const Query> queries, std::size_t depth) {
  if (depth == 0) return std::vector<Head>(queries.size());
  std::vector<Head> lists = shortlists(queries, depth);
  score(queries, lists);
  runtime_.context().workers().for_each(lists.size(), [&](std::size_t q, std::size_t) {
    std::ranges::sort(lists[q], {}, &Aligned::standing);
  });
  return lists;
}

/// The rows of the heads: those that are nearest to a query in any of its views.
std::vector<Head> VectorRanker::shortlists(std::span<const Query> queries, std::size_t depth) {
  std::vector<Head> lists(queries.size());
  std::vector<Query> lookups;
  std::vector<std::size_t> owners;  // the query of each lookup
  std::vector<std::vector<Beat>> views;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (queries[q].track.chroma.empty()) continue;
    if (depth == candidates.size()) {
      for (std::uint32_t row = 0; row < depth; ++row) {
        if (candidates.keys[row] != queries[q].self) lists[q].push_back({{0, row}});
      }
      continue;
    }
    lookups.push_back(queries[owners.emplace_back(q)]);
    for (auto& view : other_views(queries[q].track.chroma)) {
      if (!why_no_vector(system_, view.size()).empty()) continue;
      views.push_back(std::move(view));
      lookups.push_back({queries[owners.emplace_back(q)].self});
    }
  }
  const Matrix<float> vectors = embed(std::vector<Chroma>(views.begin(), views.end()));
  for (std::size_t view = 0; Query & lookup : lookups) {
    if (lookup.vector == nullptr) lookup.vector = vectors[view++].data();
  }

  auto owner = owners.begin();
  coverseek::for_each_batch(lookups, 4 * divide_up(batch_pairs, depth), runtime_,
                            "finding candidates", [&](auto some) {
                              for (const auto& nearest : search_.nearest(some, depth))
                                merge_nearest(lists[*owner++], nearest, depth);
                            });
  return lists;
}

void VectorRanker::score(std::span<const Query> given, std::vector<Head>& lists) {
  const std::vector<Query> queries = with_vectors(given);
  if (depth_ > 0) {
    Keys keys;
    for (const Head& list : lists) {
      for (const Aligned& entry : list) keys.push_back(candidates.keys[entry.row]);
    }
    if (!keys.empty()) index().ensure(to_key_set(std::move(keys)), true);
    const std::vector<QuerySections> prepared = prepare_queries(queries, true);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      runtime_.context().expect_work(pair_work *
                                     static_cast<double>(prepared[q].size() * lists[q].size()));
      runtime_.context().allow_interruption();
      align(prepared[q], lists[q]);
    }
  }
  runtime_.context().workers().for_each(queries.size(), [&](std::size_t q, std::size_t) {
    search_.check_finite(queries[q]);
    for (Aligned& entry : lists[q]) {
      search_.check_finite(entry.row);
      entry.distance = search_.distance(queries[q], entry.row);
    }
  });
}

}  // namespace coverseek
