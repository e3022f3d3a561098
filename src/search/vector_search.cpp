#include "search/vector_search.hpp"

#include <numeric>

#include "backend/devices.hpp"
#include "backend/distance.hpp"
#include "base/fail.hpp"

namespace coverseek {

VectorSearch::VectorSearch(const Store& store, const System& system, Candidates& candidates,
                           TrackVectors own, const Runtime& runtime)
    : vectors(std::move(own)),
      candidates_(candidates),
      damage_(fmt::format(
          "{}: the catalog is damaged: a vector is not finite; `coverseek remove --model {}` drops "
          "that model's vectors",
          store.folder().string(), system.name())),
      metric_(system.settings().metric),
      reduction_(system.reduction()),
      segments_(has_segments() ? segment_starts(vectors.rows()).back() : size()),
      index_(runtime, [this](Backend& device) { return device.index(vectors.rows(), metric_); }),
      segment_index_(runtime, [this](Backend& device) {
        check_all_finite();  // afterwards it could not be told, as the least distance hides a NaN
        return device.segment_index(vectors.rows(), metric_, reduction_);
      }) {}

double VectorSearch::query_work() const {
  constexpr double unfiltered_cost = 10;
  const std::size_t query_segments = size() > 0 ? divide_up(segments_, size()) : 0;
  return (metric_ == Metric::manhattan ? unfiltered_cost : 1) *
         static_cast<double>(query_segments * segments_ * vectors.rows().dimensions);
}

void VectorSearch::check_finite(const Query& query) const {
  if (!is_finite({query.vector, query.segments * vectors.rows().dimensions})) throw Error(damage_);
}

void VectorSearch::check_finite(std::uint32_t row) const {
  if (!is_finite(vectors.rows().track(row).values())) throw Error(damage_);
}

void VectorSearch::check_all_finite() const {
  for (std::uint32_t row = 0; row < size(); ++row) check_finite(row);
}

double VectorSearch::distance(const Query& query, std::uint32_t row) const {
  const Rows rows = vectors.rows();
  if (!has_segments() && query.segments == 1)
    return exact_distance(metric_, query.vector, rows[row], rows.dimensions);
  return track_distance(metric_, reduction_, {query.vector, query.segments, rows.dimensions},
                        rows.track(row));
}

auto VectorSearch::ask(auto method, std::span<const Query> queries, const auto&... arguments) {
  std::vector<const float*> pointers(queries.size());
  std::ranges::transform(queries, pointers.begin(), &Query::vector);
  std::vector<std::uint32_t> counts(queries.size());
  std::ranges::transform(queries, counts.begin(), &Query::segments);
  const std::size_t dimensions = vectors.rows().dimensions;
  if (has_segments() || std::ranges::any_of(counts, [](auto count) { return count > 1; }))
    return segment_index_(method, Rows{pointers, dimensions, counts}, arguments...);
  return index_(method, Rows{pointers, dimensions}, arguments...);
}

std::vector<std::vector<Neighbour>> VectorSearch::nearest(std::span<const Query> queries,
                                                          std::size_t k) {
  std::vector<std::vector<Neighbour>> lists(queries.size());
  k = std::min(k, size());
  for (const Query& query : queries) check_finite(query);
  std::vector<std::size_t> open(k > 0 ? queries.size() : 0);
  std::iota(open.begin(), open.end(), 0);

  // Sorting a million ids takes far longer than a query does, so the index is not told their order.
  // It is asked for some rows to spare instead. If the last of those is farther than the k-th, then
  // all that tie with the k-th have been found. Only a very large tie needs the order of all the
  // ids.
  using Attempt = std::pair<std::size_t, bool>;
  for (const auto& [spare, sort_ids] : {Attempt(2, false), Attempt(256, false), Attempt(1, true)}) {
    if (open.empty()) break;
    if (sort_ids) {
      std::vector<std::uint32_t> order(size());
      for (std::uint32_t place = 0; const std::uint32_t row : candidates_.labels.rows_by_id())
        order[row] = place++;
      id_order_ = std::move(order);
    }
    const std::size_t depth = std::min(k + spare, size());
    const Matrix<Neighbour> found =
        ask(&VectorIndex::nearest, picked(queries, open), depth, id_order_);
    if (std::ranges::any_of(found.values(), [](auto n) { return !std::isfinite(n.distance); }))
      check_all_finite();
    for (std::size_t i = 0; const std::size_t q : std::exchange(open, {})) {
      std::vector<Neighbour>& list = lists[q];
      list.assign(found[i].begin(), found[i].end());
      ++i;
      if (queries[q].self != 0)
        std::erase_if(list, [&](auto n) { return keys()[n.row] == queries[q].self; });
      if (id_order_.empty() && depth < size() && list[k - 1].distance == list.back().distance)
        open.push_back(q);
    }
  }
  candidates_.break_ties(lists, &Neighbour::distance, k);
  return lists;
}

std::vector<std::uint32_t> VectorSearch::count_within(std::span<const Query> queries,
                                                      const Radii& radii) {
  if (radii.values.empty()) return {};
  return ask(&VectorIndex::count_within, queries, radii);
}

}  // namespace coverseek
