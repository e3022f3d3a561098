#include "search/ranks.hpp"

#include <cmath>

#include "backend/context.hpp"

namespace coverseek {
namespace {

/// A batch ends at this many pairs of a query and a cover, or this many queries.
constexpr std::size_t batch_pairs = std::size_t{1} << 22;
constexpr std::size_t batch_queries = 8192;

/// One query's ranking: its head, and then the rest, which are only ever counted.
class Standings {
 public:
  Standings() = default;
  Standings(const Ranker& ranker, const RankQuery& query, std::span<const Contender> head) {
    const float* vector = ranker.vectors().of(query.key);
    Keys relatives = *query.clique;
    relatives.insert(relatives.end(), query.duplicates->begin(), query.duplicates->end());
    relatives = to_key_set(std::move(relatives));
    const auto is_cover = [&](Key key) {
      return key != query.key && !contains(*query.duplicates, key);
    };

    std::vector<std::pair<double, double>> rivals;
    std::map<Key, const Contender*> reranked;
    for (const Contender& contender : head) {
      const Key key = ranker.vectors().keys()[contender.row];
      placed_.push_back(contender.distance);
      contains(relatives, key) ? void(reranked[key] = &contender)
                               : rivals.push_back(contender.standing());
    }
    for (const Key key : relatives) {
      const auto found = reranked.find(key);
      const bool in_head = found != reranked.end();
      const double distance =
          in_head ? found->second->distance : placed_.emplace_back(ranker.distance(vector, key));
      if (!is_cover(key)) continue;
      const std::size_t ahead =
          in_head ? std::ranges::upper_bound(rivals, found->second->standing()) - rivals.begin()
                  : rivals.size();
      covers_.push_back({distance, in_head, ahead});
    }
    std::ranges::sort(placed_);
    for (const Cover& cover : covers_) {
      if (placed_.size() == ranker.size()) break;
      radii.push_back(cover.distance);
      if (cover.in_head && cover.distance > 0) radii.push_back(std::nextafter(cover.distance, 0));
    }
    std::ranges::sort(radii);
    radii.erase(std::ranges::unique(radii).begin(), radii.end());
  }

  /// `counts` are those of the candidates within each of the radii.
  [[nodiscard]] std::vector<std::uint32_t> ranks(std::span<const std::uint32_t> counts) const {
    const auto others_within = [&](double radius) -> std::size_t {
      if (radii.empty()) return 0;
      return counts[std::ranges::lower_bound(radii, radius) - radii.begin()] -
             (std::ranges::upper_bound(placed_, radius) - placed_.begin());
    };
    std::vector<std::uint32_t> ranks;
    for (const auto& [distance, in_head, ahead] : covers_) {
      // A rival at the very same distance missed the head only by its id, so it counts too.
      const std::size_t behind =
          in_head && distance > 0 ? others_within(std::nextafter(distance, 0)) : 0;
      ranks.push_back(static_cast<std::uint32_t>(ahead + others_within(distance) - behind));
    }
    std::ranges::sort(ranks);
    for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] += i + 1;
    return ranks;
  }

  std::vector<double> radii;

 private:
  struct Cover {
    double distance;
    bool in_head;
    std::size_t ahead;  // the rivals in the head that do no worse
  };

  std::vector<Cover> covers_;
  std::vector<double>
      placed_;  // the distances of the head, the covers, the duplicates and the query
};

void rank_batch(const Store& store, Ranker& ranker, Reranker& reranker,
                std::span<const RankQuery> queries, const Workers& workers,
                std::vector<std::vector<std::uint32_t>>& ranks) {
  Keys keys;
  std::vector<const float*> vectors;
  for (const RankQuery& query : queries)
    vectors.push_back(ranker.vectors().of(keys.emplace_back(query.key)));
  const ChromaBatch tracks(store, ranker.depth() > 0 ? keys : Keys());
  std::vector<Probe> probes;
  for (std::size_t q = 0; q < keys.size(); ++q) {
    probes.push_back({vectors[q], keys[q], {ranker.depth() > 0 ? tracks.chroma[q] : Chroma()}});
  }
  const auto heads = reranker.rerank(probes);

  std::vector<Standings> standings(queries.size());
  workers.for_each(queries.size(),
                   [&](auto q, auto) { standings[q] = {ranker, queries[q], heads[q]}; });
  Radii radii;
  for (const Standings& own : standings) {
    radii.values.insert(radii.values.end(), own.radii.begin(), own.radii.end());
    radii.starts.push_back(radii.values.size());
  }
  const std::vector<std::uint32_t> counts = ranker.count_within(vectors, radii);
  for (std::size_t q = 0; q < queries.size(); ++q)
    ranks.push_back(standings[q].ranks(std::span(counts).subspan(radii.starts[q])));
}

}  // namespace

std::vector<std::vector<std::uint32_t>> cover_ranks(const Store& store, Ranker& ranker,
                                                    Reranker& reranker,
                                                    std::span<const RankQuery> queries,
                                                    const Runtime& runtime) {
  std::vector<std::vector<std::uint32_t>> ranks;
  const Progress progress(runtime, "ranking", queries.size());
  while (ranks.size() < queries.size()) {
    const auto rest = queries.subspan(ranks.size());
    std::size_t size = 0;
    for (std::size_t pairs = 0;
         size < std::min({rest.size(), batch_queries, reranker.batch_size()}) &&
         pairs < batch_pairs;
         ++size) {
      pairs += rest[size].clique->size() + rest[size].duplicates->size();
    }
    rank_batch(store, ranker, reranker, rest.first(size), runtime.context().workers(), ranks);
    progress.reach(ranks.size());
  }
  return ranks;
}

}  // namespace coverseek
