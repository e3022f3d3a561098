// A network's ranking, which is the `SequenceIndex`'s own.

#include <bit>

#include "align/score.hpp"
#include "search/ranker.hpp"

namespace coverseek {
namespace {

/// Undoes `aligned_standing`.
double merit_in(Standing aligned) { return std::bit_cast<float>(first_unaligned - 1 - aligned); }

class NetworkRanker final : public Ranker {
 public:
  NetworkRanker(const Store& store, const System& system, Keys keys, const Runtime& runtime,
                KeptData earlier)
      : Ranker(store, system, std::move(keys), runtime, std::move(earlier)) {
    index().ensure(candidates.keys, false);
  }

  std::size_t begin(std::size_t queries, bool have_chroma) override {
    constexpr double batch_work = 2e12;                      // for several seconds on a few cores
    if (have_chroma && depth_ > 0) index().store_records();  // now, to show its progress
    const double work = work_of_section(have_chroma);
    runtime_.context().expect_work(work * static_cast<double>(queries));
    return std::clamp<std::size_t>(static_cast<std::size_t>(batch_work / (work + 1)), 1, 256);
  }

  std::vector<Top> top(std::span<const Query> queries, std::size_t k, std::size_t depth) override {
    std::vector<std::vector<Entry>> lists(queries.size());
    std::vector<Top> tops(queries.size());
    for (std::size_t q = 0; const QuerySections& query : prepare(queries)) {
      const Ranking ranking = rank(queries[q], query, {.depth = depth, .k = k});
      for (const Ranked& track : ranking.first) lists[q].push_back({track, track.track});
      tops[q++].aligned = ranking.aligned;
    }
    candidates.break_ties(lists, &Ranked::standing, k);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      for (const Entry& entry : lists[q]) {
        const Neighbour neighbour{distance_of(entry), entry.row};
        if (entry.standing < first_unaligned) {
          tops[q].head.push_back({neighbour, entry.best, merit_in(entry.standing)});
        } else {
          tops[q].rest.push_back(neighbour);
        }
      }
    }
    return tops;
  }

  std::vector<Ranks> cover_ranks(std::span<const Query> queries,
                                 std::span<const Relatives> relatives) override {
    std::vector<Ranks> all(queries.size());
    for (std::size_t q = 0; const QuerySections& query : prepare(queries)) {
      std::vector<std::uint32_t> rows;
      std::ranges::set_union(relatives[q].clique, relatives[q].duplicates,
                             std::back_inserter(rows));
      std::erase(rows, row_of(queries[q]));
      std::vector<Ranked> found =
          rank(queries[q], query, {.depth = depth_, .watched = rows}).watched;
      std::ranges::sort(found, {}, &Ranked::place);
      for (const Ranked& track : found) {
        if (contains(relatives[q].duplicates, track.track)) continue;
        const auto related =
            std::ranges::upper_bound(found, track.place, {}, &Ranked::place) - found.begin();
        // After the rivals that stand no lower, and the covers before it.
        all[q].push_back(track.place - related + all[q].size() + 1);
      }
      ++q;
    }
    return all;
  }

  void score(std::span<const Query> queries, std::vector<Head>& lists) override {
    for (std::size_t q = 0; const QuerySections& query : prepare(queries)) {
      Head& list = lists[q++];
      std::vector<std::uint32_t> rows(list.size());
      std::ranges::transform(list, rows.begin(), &Aligned::row);
      if (depth_ > 0) index().ensure(to_key_set(picked(candidates.keys, rows)), true);
      align(query, list);
      for (auto entry = list.begin();
           const Ranked& track : rank({}, query, {.watched = rows}).watched) {
        const Standing standing =
            aligned_standing(track.distance, entry->best, index().tracks().sections(track.track));
        entry->merit = depth_ > 0 ? merit_in(standing) : 0;
        entry++->distance = distance_of(track);
      }
    }
  }

 private:
  struct Entry : Ranked {
    std::uint32_t row;
  };

  /// About how many multiply-adds each section of a query takes.
  [[nodiscard]] double work_of_section(bool is_aligned) const {
    return static_cast<double>(candidates.size() * view_count * network_dimensions) +
           (is_aligned ? pair_work * static_cast<double>(depth_) : 0);
  }

  std::vector<QuerySections> prepare(std::span<const Query> queries) {
    std::vector<QuerySections> prepared = prepare_queries(queries, depth_ > 0);
    double work = 0;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (queries[q].vector != nullptr)
        prepared[q] = QueryMaker::of_vector({queries[q].vector, network_dimensions});
      work +=
          static_cast<double>(prepared[q].size()) * work_of_section(!prepared[q].records.empty());
    }
    runtime_.context().expect_work(work);
    return prepared;
  }

  [[nodiscard]] std::uint32_t row_of(const Query& query) const {
    return contains(candidates.keys, query.self) ? position(candidates.keys, query.self) : no_track;
  }

  /// Fits the request to the query and to the number of candidates.
  Ranking rank(const Query& query, const QuerySections& prepared, RankRequest request) {
    request.self = row_of(query);
    const std::size_t others = candidates.size() - (request.self == no_track ? 0 : 1);
    if (others == 0) return {};
    request.depth = prepared.records.empty() ? 0 : std::min(request.depth, others);
    request.k = std::min(request.k, others);
    runtime_.context().allow_interruption();
    if (request.depth > 0 && !index().store_records()) {
      // They have to be computed in memory, so only the nearest tracks get theirs.
      Keys nearest;
      for (const Ranked& track :
           index().rank(prepared, {.self = request.self, .k = request.depth}).first)
        nearest.push_back(candidates.keys[track.track]);
      index().ensure(to_key_set(std::move(nearest)), true);
    }
    return index().rank(prepared, request);
  }

  /// Between unit vectors, the Euclidean distance follows from the cosine's.
  [[nodiscard]] double distance_of(const Ranked& track) const {
    return system_.settings().metric == Metric::cosine ? track.distance
                                                       : std::sqrt(2.0 * track.distance);
  }
};

}  // namespace

std::unique_ptr<Ranker> network_ranker(const Store& store, const System& system, Keys keys,
                                       const Runtime& runtime, KeptData earlier) {
  return std::make_unique<NetworkRanker>(store, system, std::move(keys), runtime,
                                         std::move(earlier));
}

}  // namespace coverseek
