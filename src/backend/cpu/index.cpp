#include <atomic>
#include <mutex>
#include <numeric>
#include <optional>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/quantized_rows.hpp"
#include "backend/cpu/shortlist.hpp"

namespace coverseek::cpu {
namespace {

/// Quantizing the rows costs about as much as computing exact distances for this many queries.
constexpr std::size_t queries_to_quantize = 4;
/// The filter's work grows with the number of a query's radii. Past this many, it is cheaper to
/// compute every exact distance and find its radius by binary search.
constexpr std::size_t most_filtered_radii = 128;
/// Few enough that a task's queries stay in the L2 cache while the rows stream past.
constexpr std::size_t task_query_bytes = std::size_t{128} << 10;
constexpr std::size_t most_task_queries = 40 * tile_rows;

/// One worker's unit of work: a range of queries against a range of rows.
struct Task {
  std::size_t first_query;
  Rows queries;
  std::size_t first_row;
  std::size_t end_row;
};

class CpuVectorIndex final : public VectorIndex {
 public:
  CpuVectorIndex(Rows rows, Metric metric, const CpuBackend& backend)
      : rows_(rows), metric_(metric), backend_(backend) {}

  Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                            std::span<const std::uint32_t> tie_order) override {
    const Selection selection{rows_, metric_, k, tie_order};
    const QuantizedRows* quantized = quantized_for(queries.size());
    Matrix<Neighbour> result(queries.size(), k);
    std::ranges::fill(result.values(), Neighbour{NAN});  // stays only if a row is damaged
    std::vector<std::size_t> found(queries.size());
    std::vector<std::mutex> locks(queries.size());

    const std::size_t query_bytes = 2 * k * (sizeof(Candidate) + sizeof(Neighbour));
    for_each_task(queries, query_bytes, [&](const Task& task) {
      std::vector<Shortlist> shortlists = shortlist(task, selection, quantized);
      for (std::size_t i = 0; i < shortlists.size(); ++i) {
        const std::size_t q = task.first_query + i;
        std::vector<Neighbour> best = shortlists[i].finish();
        const std::lock_guard lock(locks[q]);
        best.insert(best.end(), result[q].data(), result[q].data() + found[q]);
        std::ranges::sort(best, selection);
        found[q] = std::min(k, best.size());
        std::copy_n(best.begin(), found[q], result[q].begin());
      }
    });
    return result;
  }

  std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) override {
    const QuantizedRows* quantized = quantized_for(queries.size());
    std::vector<std::uint32_t> totals(radii.values.size());
    for_each_task(queries, 0, [&](const Task& task) {
      const std::vector<std::uint32_t> counts = count(task, radii, quantized);
      for (std::size_t i = 0; i < counts.size(); ++i) {
        std::atomic_ref(totals[radii.starts[task.first_query] + i]) += counts[i];
      }
    });
    return totals;
  }

 private:
  /// Quantizes the rows once enough queries have come to repay it. Returns null until then, and
  /// always for the Manhattan metric, which has no filter.
  const QuantizedRows* quantized_for(std::size_t queries) {
    queries_seen_ += queries;
    if (!quantized_ && metric_ != Metric::manhattan && queries_seen_ >= queries_to_quantize) {
      quantized_.emplace(rows_, metric_, backend_.workers);
    }
    return quantized_ ? &*quantized_ : nullptr;
  }

  /// Splits the queries among the workers, and the rows too if the queries are few.
  void for_each_task(Rows queries, std::size_t query_bytes,
                     const std::function<void(const Task&)>& run) const {
    if (queries.size() == 0) return;
    const std::size_t workers = backend_.workers.size();
    const std::size_t fitting =
        std::min(task_query_bytes / (2 * rows_.dimensions), backend_.memory / (query_bytes + 1));
    std::size_t groups =
        divide_up(queries.size(), std::clamp(fitting, tile_rows, most_task_queries));
    const std::size_t slices = groups >= workers ? 1 : divide_up(2 * workers, groups);
    if (slices == 1) groups = round_up(groups, workers);
    const std::size_t group = round_up(divide_up(queries.size(), groups), tile_rows);
    const std::size_t slice = round_up(divide_up(rows_.size(), slices), filter_block);

    backend_.workers.for_each(groups * slices, [&](std::size_t index, std::size_t) {
      const std::size_t query = index / slices * group;
      const std::size_t row = index % slices * slice;
      if (query >= queries.size() || row >= rows_.size()) return;
      run({query, queries.slice(query, std::min(group, queries.size() - query)), row,
           std::min(row + slice, rows_.size())});
    });
  }

  /// Calls `visit(query, row, distance)` for every pair of the task.
  template <class Visit>
  void scan(const Task& task, Visit visit) const {
    constexpr std::size_t block = 64;
    double distances[block];
    for (std::size_t first = task.first_row; first < task.end_row; first += block) {
      const Rows rows = rows_.slice(first, std::min(block, task.end_row - first));
      for (std::size_t q = 0; q < task.queries.size(); ++q) {
        exact_distances(metric_, task.queries[q], rows, distances);
        for (std::size_t i = 0; i < rows.size(); ++i) {
          visit(q, static_cast<std::uint32_t>(first + i), distances[i]);
        }
      }
    }
  }

  std::vector<Shortlist> shortlist(const Task& task, const Selection& selection,
                                   const QuantizedRows* quantized) const {
    std::vector<Shortlist> lists;
    for (const float* query : task.queries.pointers) lists.emplace_back(selection, query);
    if (quantized == nullptr) {
      scan(task, [&](auto q, auto row, double distance) { lists[q].offer({distance, row}); });
      return lists;
    }
    Candidate candidates[filter_block];
    quantized->sweep(
        task.queries, task.first_row, task.end_row, [&](auto q, const auto& estimates) {
          const std::size_t count = filter_rows(estimates, lists[q].limit(), candidates);
          if (count > 0) lists[q].offer({candidates, count});
        });
    return lists;
  }

  /// The counts for the radii of the task's queries.
  std::vector<std::uint32_t> count(const Task& task, const Radii& all,
                                   const QuantizedRows* quantized) const {
    const auto starts = std::span(all.starts).subspan(task.first_query, task.queries.size() + 1);
    const auto radii = std::span(all.values).subspan(starts[0], starts.back() - starts[0]);
    const auto of_query = [&](auto& values, std::size_t q) {
      return std::span(values).subspan(starts[q] - starts[0], starts[q + 1] - starts[q]);
    };
    std::vector<std::uint32_t> counts(radii.size());

    if (quantized == nullptr || radii.size() > most_filtered_radii * task.queries.size()) {
      scan(task, [&](std::size_t q, std::uint32_t, double distance) {
        const auto own = of_query(radii, q);
        const std::size_t first_within = std::ranges::lower_bound(own, distance) - own.begin();
        if (first_within < own.size()) ++of_query(counts, q)[first_within];
      });
      for (std::size_t q = 0; q < task.queries.size(); ++q) {
        const auto own = of_query(counts, q);
        std::partial_sum(own.begin(), own.end(), own.begin());
      }
      return counts;
    }

    std::vector<float> limits(radii.size());
    std::ranges::transform(radii, limits.begin(),
                           [&](double radius) { return filter_distance(metric_, radius); });
    std::size_t most_radii = 0;
    for (std::size_t q = 0; q < task.queries.size(); ++q) {
      most_radii = std::max(most_radii, of_query(radii, q).size());
    }
    std::vector<OpenPair> open_pairs(most_radii * filter_block);
    // Open pairs are rescored a little later, which gives their rows time to be prefetched.
    constexpr std::size_t most_waiting = 16;
    std::vector<std::pair<std::size_t, OpenPair>> waiting;
    const auto settle = [&] {
      for (const auto& [q, pair] : waiting) {
        double distance = 0;
        exact_distances(metric_, task.queries[q], rows_.slice(pair.row, 1), &distance);
        of_query(counts, q)[pair.limit] += distance <= of_query(radii, q)[pair.limit] ? 1 : 0;
      }
      waiting.clear();
    };
    quantized->sweep(
        task.queries, task.first_row, task.end_row, [&](auto q, const auto& estimates) {
          if (waiting.size() >= most_waiting) settle();
          const std::size_t count = count_nearer(estimates, of_query(limits, q),
                                                 of_query(counts, q).data(), open_pairs.data());
          for (const OpenPair& pair : std::span(open_pairs).first(count)) {
            prefetch(rows_, pair.row);
            waiting.emplace_back(q, pair);
          }
        });
    settle();
    return counts;
  }

  Rows rows_;
  Metric metric_;
  const CpuBackend& backend_;
  std::size_t queries_seen_ = 0;
  std::optional<QuantizedRows> quantized_;
};

}  // namespace

std::unique_ptr<VectorIndex> CpuBackend::index(Rows rows, Metric metric) {
  return std::make_unique<CpuVectorIndex>(rows, metric, *this);
}

}  // namespace coverseek::cpu
