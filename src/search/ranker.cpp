#include "search/ranker.hpp"

#include <numeric>

#include "backend/context.hpp"
#include "backend/distance.hpp"
#include "base/fail.hpp"

namespace coverseek {

Ranker::Ranker(const Store& store, const Model& model, Keys keys, Runtime runtime)
    : store_(store),
      runtime_(std::move(runtime)),
      model_name_(model.name()),
      metric_(model.metric()),
      depth_(model.recipe().rerank),
      vectors_(store, model, std::move(keys), runtime_) {
  if (depth_ == 0 || size() == 0 || has_chroma(store)) return;
  runtime_.notice("the catalog has no chroma to align, so nothing is reranked");
  depth_ = 0;
}

double Ranker::distance(const float* query, Key key) const {
  const float* const row = vectors_.of(key);
  check_finite({&row, 1});
  return exact_distance(metric_, query, row, vectors_.rows().dimensions);
}

std::string Ranker::prepare(std::size_t queries, std::size_t aligned) {
  constexpr double unfiltered_cost = 10;
  const double search = (metric_ == Metric::manhattan ? unfiltered_cost : 1) *
                        static_cast<double>(size() * vectors_.rows().dimensions);
  Backend& backend = runtime_.context().backend_for(
      static_cast<double>(queries) * (search + pair_work * static_cast<double>(aligned)));
  if (&backend != backend_ && size() > 0) index_ = backend.index(vectors_.rows(), metric_);
  backend_ = &backend;
  return backend.name();
}

std::vector<std::vector<Neighbour>> Ranker::nearest(std::span<const Probe> probes, std::size_t k) {
  std::vector<std::vector<Neighbour>> lists(probes.size());
  k = std::min(k, size());
  if (k == 0) return lists;

  // Putting a million ids in order costs more than a query does. So the first try is without, and
  // takes one row more than it needs: only a tie with that row makes the ids decide who gets in.
  const std::size_t depth = std::min(k + 2, size());
  const auto fill = [&](const std::vector<std::size_t>& chosen,
                        std::span<const std::uint32_t> order) {
    std::vector<const float*> queries;
    for (const std::size_t q : chosen) queries.push_back(probes[q].vector);
    check_finite(queries);
    const Matrix<Neighbour> found =
        index_->nearest({queries, vectors_.rows().dimensions}, depth, order);
    if (std::ranges::any_of(found.values(), [](auto n) { return !std::isfinite(n.distance); }))
      check_finite(vectors_.rows().pointers);
    std::vector<std::size_t> unsettled;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      std::vector<Neighbour>& list = lists[chosen[i]];
      list.assign(found[i].begin(), found[i].end());
      std::erase_if(list, [&](auto n) { return vectors_.keys()[n.row] == probes[chosen[i]].self; });
      const auto end = list.begin() + static_cast<std::ptrdiff_t>(std::min(k, list.size()));
      if (order.empty() && depth < size() && end[-1].distance == list.back().distance) {
        unsettled.push_back(chosen[i]);
      } else if (order.empty()) {
        order_ties(list, [](auto a, auto b) { return a.distance == b.distance; });
      }
      list.erase(end, list.end());
    }
    return unsettled;
  };

  std::vector<std::size_t> all(probes.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<std::size_t> unsettled = fill(all, id_order_);
  if (unsettled.empty()) return lists;
  order_ids();
  fill(unsettled, id_order_);
  return lists;
}

std::vector<std::uint32_t> Ranker::count_within(std::span<const float* const> queries,
                                                const Radii& radii) {
  check_finite(queries);
  return index_->count_within({queries, vectors_.rows().dimensions}, radii);
}

/// A search does not verify checksums, but one stored NaN must not decide a whole ranking.
void Ranker::check_finite(std::span<const float* const> vectors) const {
  for (const float* vector : vectors) {
    if (is_finite({vector, vectors_.rows().dimensions})) continue;
    fail(
        "{}: the catalog is damaged: a vector is not finite; `coverseek remove --model {}` drops "
        "that model's vectors",
        store_.folder().string(), model_name_);
  }
}

void Ranker::order_ids() {
  std::vector<std::uint32_t> order(size());
  std::uint32_t place = 0;
  for (const Key key : ordered_by_id(store_, vectors_.keys()))
    order[position(vectors_.keys(), key)] = place++;
  id_order_ = std::move(order);
}

}  // namespace coverseek
