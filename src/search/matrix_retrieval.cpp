// The ranking that a matrix of distances gives. Reading the matrix is most of the work, so a GPU
// would not help.

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "input/distance_rows.hpp"
#include "search/retrieval.hpp"
#include "search/row_ranks.hpp"

namespace coverseek {
namespace {

/// Each track's place along one axis of a matrix.
using Axis = std::unordered_map<Key, std::uint32_t>;

Axis axis_of(const EvalTracks& tracks, const Names& names, std::string_view what) {
  Axis axis;
  for (std::uint32_t place = 0; const Key key : tracks.find(names)) {
    const std::uint32_t first = axis.try_emplace(key, place).first->second;
    if (key != 0 && first != place)
      fail("{} {} and {} are both for the track '{}'", what, first, place, names[place]);
    ++place;
  }
  return axis;
}

class MatrixRetrieval final : public Retrieval {
 public:
  MatrixRetrieval(const EvalTracks& tracks, Distances matrix, Keys references, Runtime runtime)
      : matrix_(std::move(matrix)),
        references_(std::move(references)),
        runtime_(std::move(runtime)) {
    about(matrix_.name(), [&] {
      rows_ = axis_of(tracks, matrix_.queries(), "rows");
      const Axis columns = axis_of(tracks, matrix_.references(), "columns");
      for (const Key key : references_) columns_.push_back(columns.at(key));
    });
  }

  [[nodiscard]] std::size_t depth() const override { return 0; }
  [[nodiscard]] std::string device() const override { return "cpu"; }

  std::vector<Ranks> cover_ranks(std::span<const Key> queries,
                                 std::span<const Relatives> relatives) override {
    std::vector<Ranks> ranks(queries.size());
    for_each_query(queries, [&](std::size_t q, std::span<double> distances) {
      ranks[q] = ranks_in(distances, row_among(references_, queries[q]), relatives[q]);
    });
    return ranks;
  }

  std::vector<RowList> top(std::span<const Key> queries, std::size_t k) override {
    std::vector<RowList> tops(queries.size());
    for_each_query(queries, [&](std::size_t q, std::span<double> distances) {
      RowList rows(references_.size());
      std::iota(rows.begin(), rows.end(), 0);
      std::erase(rows, row_among(references_, queries[q]));
      tops[q].resize(std::min(k, rows.size()));
      const auto standing = [&](std::uint32_t row) { return std::pair(distances[row], row); };
      std::ranges::partial_sort_copy(rows, tops[q], {}, standing, standing);
    });
    return tops;
  }

  void distances(std::span<const Key> queries, const TakeDistances& take) override {
    const std::size_t batch = batch_distances / references_.size() + 1;
    for_each_batch(queries, batch, runtime_, "ranking", [&](std::span<const Key> some) {
      Matrix<double> values(some.size(), references_.size());
      for_each_query(some, [&](std::size_t q, std::span<double> distances) {
        std::ranges::copy(distances, values[q].begin());
      });
      take(some.data() - queries.data(), {values.data(), values.rows(), values.columns()});
    });
  }

  std::size_t wins(std::span<const Key> queries, std::span<const Contest> contests) override {
    std::vector<char> won(queries.size());
    for_each_query(queries, [&](std::size_t q, std::span<double> distances) {
      won[q] = distances[contests[q][0]] < distances[contests[q][1]] ? 1 : 0;
    });
    return std::ranges::count(won, 1);
  }

 private:
  /// Calls `visit(q, distances)` for each query, on several threads. The matrix is read from its
  /// top to its bottom, so one that is larger than memory streams from the disk.
  void for_each_query(std::span<const Key> queries,
                      const std::function<void(std::size_t, std::span<double>)>& visit) const {
    // Rows are read in blocks, which use whole cache lines of a matrix that is stored by columns.
    const std::size_t block = std::clamp<std::size_t>(batch_distances / columns_.size(), 1, 16);
    std::vector<std::pair<std::uint32_t, std::size_t>> order;  // a matrix row, and its query
    for (std::size_t q = 0; q < queries.size(); ++q) order.emplace_back(rows_.at(queries[q]), q);
    std::ranges::sort(order);

    const Workers& workers = runtime_.context().workers();
    std::vector<std::vector<double>> buffers(workers.size());
    for_each_batch(order, 64 * block * workers.size(), runtime_, "ranking", [&](auto batch) {
      workers.for_each(divide_up(batch.size(), block), [&](std::size_t item, std::size_t worker) {
        const auto some = batch.subspan(item * block, std::min(block, batch.size() - item * block));
        RowList rows;
        for (const auto& [row, q] : some) rows.push_back(row);
        buffers[worker].resize(block * columns_.size());
        const MatrixView<double> values(buffers[worker].data(), rows.size(), columns_.size());
        about(matrix_.name(), [&] { matrix_.rows().read(rows, columns_, values); });
        for (std::size_t i = 0; i < rows.size(); ++i) {
          to_distances(values[i], queries[some[i].second]);
          visit(some[i].second, values[i]);
        }
      });
    });
  }

  /// People mask the diagonal in many ways, NaN among them, so its value is never looked at.
  void to_distances(std::span<double> values, Key query) const {
    if (matrix_.larger_is_nearer()) std::ranges::transform(values, values.begin(), std::negate());
    if (contains(references_, query)) values[position(references_, query)] = 0;
    const auto bad = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
    if (bad == values.end()) return;
    const std::uint32_t row = rows_.at(query), column = columns_[bad - values.begin()];
    fail("{}: has NaN at [{}, {}], from '{}' to '{}'; give {}inf to a pair that has no value",
         matrix_.name(), row, column, matrix_.queries()[row], matrix_.references()[column],
         matrix_.larger_is_nearer() ? "-" : "");
  }

  Distances matrix_;
  Keys references_;
  Runtime runtime_;
  Axis rows_;
  RowList columns_;  // the matrix's column for each reference
};

}  // namespace

std::unique_ptr<Retrieval> matrix_retrieval(const EvalTracks& tracks, const Distances& matrix,
                                            Keys references, const Runtime& runtime) {
  return std::make_unique<MatrixRetrieval>(tracks, matrix, std::move(references), runtime);
}

}  // namespace coverseek
