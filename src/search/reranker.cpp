#include "search/reranker.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "backend/context.hpp"
#include "chroma/silence.hpp"
#include "chroma/tempo_views.hpp"
#include "coverseek/embed.hpp"

namespace coverseek {
namespace {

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
void merge_nearest(std::vector<Contender>& kept, std::span<const Neighbour> more,
                   std::size_t count) {
  for (const Neighbour& neighbour : more) kept.push_back({neighbour});
  std::ranges::inplace_merge(kept, kept.end() - std::ssize(more), {}, &Neighbour::distance);
  std::unordered_set<std::uint32_t> seen;
  std::erase_if(kept, [&](const Contender& contender) {
    return seen.size() == count || !seen.insert(contender.row).second;
  });
}

}  // namespace

std::size_t Reranker::batch_size() const {
  constexpr std::size_t pairs = 1 << 17;
  return ranker_.depth() == 0 ? SIZE_MAX
                              : std::clamp<std::size_t>(pairs / ranker_.depth(), 1, 2048);
}

std::vector<std::vector<Contender>> Reranker::rerank(std::span<const Probe> probes) {
  if (ranker_.depth() == 0 || probes.empty())
    return std::vector<std::vector<Contender>>(probes.size());
  std::vector<std::vector<Contender>> lists = shortlists(probes);
  align(probes, lists);
  runtime_.context().workers().for_each(probes.size(), [&](std::size_t q, std::size_t) {
    for (Contender& contender : lists[q]) {
      contender.distance =
          ranker_.distance(probes[q].vector, ranker_.vectors().keys()[contender.row]);
    }
    std::ranges::sort(lists[q], {}, &Contender::standing);
  });
  return lists;
}

std::vector<std::vector<Contender>> Reranker::shortlists(std::span<const Probe> probes) {
  const Keys& keys = ranker_.vectors().keys();
  std::vector<std::vector<Contender>> lists(probes.size());
  if (ranker_.depth() == keys.size()) {
    for (std::size_t q = 0; q < probes.size(); ++q) {
      for (std::uint32_t row = 0; row < keys.size() && !probes[q].track.chroma.empty(); ++row) {
        if (keys[row] != probes[q].self) lists[q].push_back({{0, row}});
      }
    }
    return lists;
  }

  std::vector<std::vector<Beat>> views;
  std::vector<std::size_t> owners;  // of the probes that have chroma, and then of their views
  std::vector<Probe> all;
  for (std::size_t q = 0; q < probes.size(); ++q) {
    if (!probes[q].track.chroma.empty()) all.push_back(probes[owners.emplace_back(q)]);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (auto& view : other_views(all[i].track.chroma)) {
      if (!can_embed(model_, view.size())) continue;
      views.push_back(std::move(view));
      owners.push_back(owners[i]);
    }
  }
  const Matrix<float> vectors =
      embed(std::vector<Chroma>(views.begin(), views.end()), model_, runtime_);
  for (const float* vector : row_pointers(vectors))
    all.push_back({vector, probes[owners[all.size()]].self});

  auto owner = owners.begin();
  for_each_batch(all, 4 * batch_size(), runtime_, "finding candidates", [&](auto some) {
    for (const auto& nearest : ranker_.nearest(some, ranker_.depth()))
      merge_nearest(lists[*owner++], nearest, ranker_.depth());
  });
  return lists;
}

/// Goes through the candidates in the catalog's order, so that the probes share the work of reading
/// and preparing each.
void Reranker::align(std::span<const Probe> probes, std::vector<std::vector<Contender>>& lists) {
  const Workers& workers = runtime_.context().workers();
  std::vector<Chroma> chroma;
  for (const Probe& probe : probes) chroma.push_back(probe.track.chroma);
  const std::vector<Sections> queries = prepare_sections(chroma, workers);

  std::vector<std::pair<Contender*, std::uint32_t>> wanted;  // with the probe
  double work = 0;
  for (std::uint32_t q = 0; q < probes.size(); ++q) {
    if (std::ranges::all_of(queries[q], &Section::featureless)) continue;
    for (Contender& contender : lists[q]) wanted.emplace_back(&contender, q);
    work += pair_work * static_cast<double>(queries[q].size() * lists[q].size());
  }
  std::ranges::stable_sort(wanted, {}, [](const auto& pair) { return pair.first->row; });
  Backend* const backend = &runtime_.context().backend_for(work);
  if (std::exchange(backend_, backend) != backend) aligner_ = backend->aligner();

  const std::size_t most_candidates = std::min<std::size_t>(256 * workers.size(), 8192);
  const Progress progress(runtime_, "aligning", wanted.size());
  for (auto first = wanted.begin(), end = first; first != wanted.end();
       progress.reach(end - wanted.begin())) {
    Keys keys;
    std::vector<Pair> pairs;
    for (; end != wanted.end(); ++end) {
      const Key key = ranker_.vectors().keys()[end->first->row];
      if (keys.empty() || keys.back() != key) {
        if (keys.size() == most_candidates) break;
        keys.push_back(key);
      }
      pairs.push_back({end->second, static_cast<std::uint32_t>(keys.size() - 1)});
    }
    const std::vector<Sections> candidates =
        prepare_sections(ChromaBatch(store_, keys).chroma, workers);
    for (const BestHypothesis& best : align_pairs(queries, candidates, pairs, *aligner_, workers))
      first++->first->best = best;
  }
}

}  // namespace coverseek
