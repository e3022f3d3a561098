// A search is a series of passes, each over a tile of queries and a tile of rows. A filter kernel
// writes one bit for each pair, set if its bounds could not decide the pair, and a second kernel
// rescores those pairs exactly. Unlike a list of candidates, the bits fit whatever the data is.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device_rows.hpp"
#include "backend/cuda/search_results.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/filter.hpp"
#include "kernels/rescore.hpp"

namespace coverseek::gpu {
namespace {

/// Room for the directions of some vectors, in one precision.
template <class T>
class DirectionBuffer {
 public:
  /// Padded to a multiple of `group` vectors.
  Directions<const T> compute(const Stream& stream, const Space& space,
                              DeviceMatrix<const float> vectors, std::size_t group) {
    const std::size_t count = round_up(vectors.rows(), group);
    const std::size_t depth = direction_depth<T>(vectors.columns());
    const Directions<T> room{values_.span(count * depth), sizes_.span(count), depth};
    find_directions(stream, space, vectors, room);
    return latest_ = {room.values, room.sizes, depth};
  }

  [[nodiscard]] const Directions<const T>& latest() const { return latest_; }

 private:
  DeviceBuffer<T> values_;
  DeviceBuffer<PointSize> sizes_;
  Directions<const T> latest_;
};

using DirectionBuffers = std::tuple<DirectionBuffer<__half>, DirectionBuffer<float>>;

/// The device memory for one vector's direction, in float16 and float32 together.
std::size_t direction_bytes(std::size_t dimensions, Metric metric) {
  if (metric == Metric::manhattan) return 0;
  return direction_depth<__half>(dimensions) * sizeof(__half) +
         direction_depth<float>(dimensions) * sizeof(float) + 2 * sizeof(PointSize);
}

/// Half of the budget is for rows, a quarter for queries and an eighth for marks.
class CudaVectorIndex final : public VectorIndex {
 public:
  CudaVectorIndex(Device& device, Rows rows, Metric metric)
      : device_(device),
        claim_(
            device.claim(tuning::index_share,
                         tuning::ample_bytes + 6 * rows.size() * row_bytes(rows.dimensions + 32))),
        budget_(claim_.bytes()),
        direction_bytes_(direction_bytes(rows.dimensions, metric)),
        rows_(device, rows, direction_bytes_ + 2 * sizeof(std::uint32_t), budget_ / 2),
        space_{metric, device.upload(filter_centre(rows, metric), centre_)},
        queries_(device),
        tie_order_(device),
        neighbours_(device),
        tallies_(device) {}

  Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                            std::span<const std::uint32_t> tie_order) override {
    const std::size_t tile =
        std::min(query_tile(ShortlistBuffers::query_bytes(k)), ShortlistBuffers::most_queries(k));

    Matrix<Neighbour> neighbours(queries.size(), k);
    neighbours_.start(neighbours.values());
    for (std::size_t first = 0; first < queries.size(); first += tile) {
      const Rows part = queries.slice(first, std::min(tile, queries.size() - first));
      neighbours_.append(nearest_of_tile(part, k, tie_order).values());
    }
    neighbours_.finish();
    return neighbours;
  }

  std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) override {
    const std::size_t tile = query_tile(sizeof(std::size_t));
    const std::size_t most_radii = budget_ / 16 / TallyBuffers::radius_bytes;

    std::vector<std::uint32_t> counts(radii.values.size());
    for (std::size_t first = 0, count = 0; first < queries.size(); first += count) {
      const auto starts =
          std::span(radii.starts).subspan(first, std::min(tile, queries.size() - first) + 1);
      const auto end = std::ranges::upper_bound(starts, starts[0] + most_radii);
      count = std::max<std::size_t>(end - starts.begin() - 1, 1);
      count_tile(queries.slice(first, count), radii.values, starts.first(count + 1), counts);
    }
    return counts;
  }

 private:
  [[nodiscard]] bool filters() const { return space_.metric != Metric::manhattan; }

  [[nodiscard]] std::size_t query_tile(std::size_t extra_bytes) const {
    const std::size_t bytes = row_bytes(rows_.dimensions());
    return std::min({fitting(budget_ / 4, 2 * bytes + direction_bytes_ + extra_bytes),
                     fitting(budget_ / 8, tile_rows / 8), fitting(tuning::staging_bytes, bytes),
                     tuning::queries});
  }

  /// The most rows in a pass: a multiple of `tile_rows`.
  [[nodiscard]] std::size_t pass_limit(std::size_t queries) const {
    const std::size_t bits = std::min(budget_ / queries, tuning::rows);
    const std::size_t rows = rows_.resident() ? bits : std::min(bits, rows_.tile_limit());
    return fitting(rows, tile_rows) * tile_rows;
  }

  DeviceMatrix<const Candidate> nearest_of_tile(Rows part, std::size_t k,
                                                std::span<const std::uint32_t> tie_order) {
    const DeviceMatrix<const float> queries = send_rows(device_, part, queries_);
    const Directions<const __half> directions = query_directions<__half>(queries);
    Shortlists lists = shortlists_.start(part.size(), k);

    // Each pass doubles the rows seen, so about k of its rows beat the k-th best so far.
    const std::size_t limit = pass_limit(part.size());
    while (lists.rows_seen < rows_.size()) {
      const std::size_t first = lists.rows_seen;
      const std::size_t count =
          std::min({round_up(std::max(first, k), tile_rows), limit, rows_.size() - first});
      OpenPairs pairs{space_.metric, queries, rows_.tile(first, count)};
      if (filters() && first >= k) {
        const Tile<__half> tile = filter_tile(pairs, directions, first);
        mark_near(device_.stream(), tile, lists.limits);
        pairs.marks = tile.marks;
      }
      if (!tie_order.empty()) lists.tie_order = tie_order_.send(tie_order.subspan(first, count));
      keep_nearest(device_.stream(), pairs, lists);
      lists.rows_seen += count;
    }
    return lists.best;
  }

  /// `starts` says which of `radii` and `counts` belong to each of the queries.
  void count_tile(Rows part, std::span<const double> radii, std::span<const std::size_t> starts,
                  std::span<std::uint32_t> counts) {
    if (starts.front() == starts.back()) return;
    const Tally tally = tallies_.start(space_.metric, radii, starts);
    const DeviceMatrix<const float> queries = send_rows(device_, part, queries_);
    const Directions<const float> directions = query_directions<float>(queries);

    const std::size_t limit = pass_limit(part.size());
    for (std::size_t first = 0; first < rows_.size(); first += limit) {
      OpenPairs pairs{space_.metric, queries,
                      rows_.tile(first, std::min(limit, rows_.size() - first))};
      if (filters()) {
        const Tile<float> tile = filter_tile(pairs, directions, first);
        count_certain(device_.stream(), tile, tally);
        pairs.marks = tile.marks;
      }
      count_open(device_.stream(), pairs, tally);
    }

    tallies_.finish(tally, starts, counts);
  }

  template <class T>
  Directions<const T> query_directions(DeviceMatrix<const float> queries) {
    if (!filters()) return {};
    return std::get<DirectionBuffer<T>>(query_directions_)
        .compute(device_.stream(), space_, queries, tile_queries);
  }

  /// Resident rows keep their directions from the first search that needs them.
  template <class T>
  Directions<const T> row_directions(DeviceMatrix<const float> rows, std::size_t first) {
    auto& buffer = std::get<DirectionBuffer<T>>(row_directions_);
    if (!rows_.resident()) return buffer.compute(device_.stream(), space_, rows, tile_rows);
    if (buffer.latest().sizes.empty()) {
      buffer.compute(device_.stream(), space_, rows_.tile(0, rows_.size()), tile_rows);
    }
    return buffer.latest().slice(first, round_up(rows.rows(), tile_rows));
  }

  template <class T>
  Tile<T> filter_tile(const OpenPairs& pairs, Directions<const T> queries, std::size_t first) {
    const Directions<const T> rows = row_directions<T>(pairs.rows, first);
    const std::size_t dimensions = rows_.dimensions();
    return {.queries = queries,
            .rows = rows,
            .slack = filter_slack(space_.metric, dimensions, cosine_tolerance<T>(dimensions)),
            .marks = marks_.matrix(pairs.queries.rows(), rows.sizes.size() / marks_per_word)};
  }

  const Device& device_;
  Claim claim_;
  std::size_t budget_;
  std::size_t direction_bytes_;
  DeviceRows rows_;
  DeviceBuffer<float> centre_;
  Space space_;
  Uploader<float> queries_;
  DirectionBuffers row_directions_;
  DirectionBuffers query_directions_;
  DeviceBuffer<std::uint32_t> marks_;

  Uploader<std::uint32_t> tie_order_;
  ShortlistBuffers shortlists_;
  Downloader<Candidate, Neighbour> neighbours_;
  TallyBuffers tallies_;
};

}  // namespace

std::unique_ptr<VectorIndex> CudaBackend::index(Rows rows, Metric metric) {
  return std::make_unique<CudaVectorIndex>(device_, rows, metric);
}

}  // namespace coverseek::gpu
