#include "search/vector_search.hpp"

#include <numeric>

#include "backend/distance.hpp"
#include "base/fail.hpp"

namespace coverseek {
namespace {

std::vector<const float*> vectors_of(std::span<const Query> queries) {
  std::vector<const float*> vectors(queries.size());
  std::ranges::transform(queries, vectors.begin(), &Query::vector);
  return vectors;
}

}  // namespace

VectorSearch::VectorSearch(const Store& store, const System& system, Candidates& candidates,
                           TrackVectors own, const Runtime& runtime)
    : vectors(std::move(own)),
      candidates_(candidates),
      damage_(fmt::format(
          "{}: the catalog is damaged: a vector is not finite; `coverseek remove --model {}` drops "
          "that model's vectors",
          store.folder().string(), system.name())),
      metric_(system.settings().metric),
      index_(runtime, [this](Backend& device) { return device.index(vectors.rows(), metric_); }) {}

double VectorSearch::query_work() const {
  constexpr double unfiltered_cost = 10;
  return (metric_ == Metric::manhattan ? unfiltered_cost : 1) *
         static_cast<double>(size() * vectors.rows().dimensions);
}

void VectorSearch::check_finite(std::span<const float* const> some) const {
  for (const float* vector : some) {
    if (!is_finite({vector, vectors.rows().dimensions})) throw Error(damage_);
  }
}

double VectorSearch::distance(const Query& query, std::uint32_t row) const {
  return exact_distance(metric_, query.vector, vectors.rows()[row], vectors.rows().dimensions);
}

std::vector<std::vector<Neighbour>> VectorSearch::nearest(std::span<const Query> queries,
                                                          std::size_t k) {
  std::vector<std::vector<Neighbour>> lists(queries.size());
  k = std::min(k, size());
  const std::vector<const float*> all = vectors_of(queries);
  check_finite(all);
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
    const std::vector<const float*> asked = picked(all, open);
    const Matrix<Neighbour> found =
        index_(&VectorIndex::nearest, Rows{asked, vectors.rows().dimensions}, depth, id_order_);
    if (std::ranges::any_of(found.values(), [](auto n) { return !std::isfinite(n.distance); }))
      check_finite(vectors.rows().pointers);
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
  const std::vector<const float*> asked = vectors_of(queries);
  return index_(&VectorIndex::count_within, Rows{asked, vectors.rows().dimensions}, radii);
}

}  // namespace coverseek
