// A search is a series of passes, each over a tile of queries and a tile of tracks. cuBLAS
// multiplies their segments' directions, a kernel reduces those products to a distance for each
// pair of tracks, and the kernels of an ordinary search keep the nearest or count.

#include <algorithm>
#include <vector>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device_rows.hpp"
#include "backend/cuda/search_results.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/segments.hpp"

namespace coverseek::gpu {
namespace {

/// A pointer to each segment of each track.
std::vector<const float*> segment_pointers(Rows tracks) {
  std::vector<const float*> pointers;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    for (std::size_t i = 0; i < tracks.segments(track); ++i)
      pointers.push_back(tracks.track(track)[i].data());
  }
  return pointers;
}

/// All that a tile of tracks has on the device beside its vectors.
class TrackBuffers {
 public:
  explicit TrackBuffers(const Device& device) : device_(device), starts_(device) {}

  /// The device memory for one segment.
  static std::size_t segment_bytes(std::size_t dimensions, Metric metric) {
    return 2 * sizeof(std::uint32_t) +
           (metric == Metric::manhattan ? 0 : row_bytes(dimensions) + sizeof(PointSize));
  }

  void find_directions(const Space& space, DeviceMatrix<const float> vectors) {
    if (space.metric == Metric::manhattan) return;
    directions_ = direction_buffer_.matrix(vectors.rows(), vectors.columns(), row_alignment);
    sizes_ = size_buffer_.span(vectors.rows());
    find_unit_rows(device_.stream(), space, vectors, directions_, sizes_);
  }

  /// `starts` is the tile's part of the `segment_starts`. Its directions are those that were last
  /// found, from the one at `first` on.
  DeviceTracks tile(std::span<const std::size_t> starts, DeviceMatrix<const float> vectors,
                    std::size_t first) {
    const auto own_starts = starts_.send(starts.size(), [&](std::span<std::uint32_t> to) {
      std::ranges::transform(starts, to.begin(), [&](auto at) { return at - starts[0]; });
    });
    if (sizes_.empty()) return {own_starts, vectors};
    return {own_starts, vectors, directions_.slice(first, vectors.rows()),
            sizes_.slice(first, vectors.rows())};
  }

 private:
  const Device& device_;
  Uploader<std::uint32_t> starts_;
  DeviceBuffer<float> direction_buffer_;
  DeviceBuffer<PointSize> size_buffer_;
  DeviceMatrix<float> directions_;
  DeviceSpan<PointSize> sizes_;
};

/// Half of the budget is for the tracks, an eighth for queries and a quarter for a pass's pairs.
class CudaSegmentIndex final : public VectorIndex {
 public:
  CudaSegmentIndex(Device& device, Rows tracks, Metric metric, Reduction reduction)
      : device_(device),
        reduction_(reduction),
        starts_(segment_starts(tracks)),
        pointers_(segment_pointers(tracks)),
        segment_bytes_(TrackBuffers::segment_bytes(tracks.dimensions, metric)),
        claim_(device.claim(
            tuning::index_share,
            tuning::ample_bytes +
                2 * pointers_.size() * (row_bytes(tracks.dimensions) + segment_bytes_))),
        segments_(device, {pointers_, tracks.dimensions},
                  segment_bytes_ + 2 * sizeof(std::uint32_t), claim_.bytes() / 2),
        space_{metric, device.upload(filter_centre(tracks, metric), centre_)},
        track_buffers_(device),
        query_vectors_(device),
        query_buffers_(device),
        tie_order_(device),
        neighbours_(device),
        tallies_(device) {
    if (segments_.resident())
      track_buffers_.find_directions(space_, segments_.tile(0, segments_.size()));
  }

  Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                            std::span<const std::uint32_t> tie_order) override {
    const std::vector<std::size_t> starts = segment_starts(queries);
    const std::size_t most = std::min(query_segments(ShortlistBuffers::query_bytes(k)),
                                      ShortlistBuffers::most_queries(k));
    Matrix<Neighbour> neighbours(queries.size(), k);
    neighbours_.start(neighbours.values());
    for (std::size_t first = 0, count = 0; first < queries.size(); first += count) {
      count = tracks_fitting(std::span(starts).subspan(first), most);
      const DeviceTracks tile = send_queries(queries.slice(first, count));
      Shortlists lists = shortlists_.start(count, k);
      while (lists.rows_seen < size()) {
        // Each pass doubles the tracks seen, so about k of its tracks beat the k-th best so far.
        const std::size_t seen = lists.rows_seen;
        const std::size_t tracks = std::min(pass_tracks(tile, seen), std::max(seen, k));
        if (!tie_order.empty()) lists.tie_order = tie_order_.send(tie_order.subspan(seen, tracks));
        keep_nearest(device_.stream(), score(tile, seen, tracks, lists), lists);
        lists.rows_seen += tracks;
      }
      neighbours_.append(lists.best.values());
    }
    neighbours_.finish();
    return neighbours;
  }

  std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) override {
    const std::vector<std::size_t> starts = segment_starts(queries);
    const std::size_t most_radii = claim_.bytes() / 16 / TallyBuffers::radius_bytes;
    std::vector<std::uint32_t> counts(radii.values.size());
    for (std::size_t first = 0, count = 0; first < queries.size(); first += count) {
      count = std::min(
          tracks_fitting(std::span(starts).subspan(first), query_segments(sizeof(std::size_t))),
          tracks_fitting(std::span(radii.starts).subspan(first), most_radii));
      const auto own = std::span(radii.starts).subspan(first, count + 1);
      if (own.front() == own.back()) continue;
      const Tally tally = tallies_.start(space_.metric, radii.values, own);
      const DeviceTracks tile = send_queries(queries.slice(first, count));
      for (std::size_t seen = 0, tracks = 0; seen < size(); seen += tracks) {
        tracks = pass_tracks(tile, seen);
        count_open(device_.stream(), score(tile, seen, tracks, tally), tally);
      }
      tallies_.finish(tally, own, counts);
    }
    return counts;
  }

 private:
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }

  /// The most segments in a tile of queries, each of which takes `extra_bytes` for its answer.
  [[nodiscard]] std::size_t query_segments(std::size_t extra_bytes) const {
    const std::size_t bytes = row_bytes(segments_.dimensions());
    return std::min({fitting(claim_.bytes() / 8, 2 * bytes + segment_bytes_ + extra_bytes),
                     fitting(tuning::staging_bytes, bytes), tuning::queries});
  }

  /// The most tracks in a pass that starts at this one.
  [[nodiscard]] std::size_t pass_tracks(const DeviceTracks& queries, std::size_t first) const {
    const std::size_t bytes = std::min(claim_.bytes() / 4, tuning::product_bytes);
    const std::size_t column_bytes =
        queries.vectors.rows() * sizeof(float) + (queries.starts.size() - 1) * sizeof(double);
    return tracks_fitting(std::span(starts_).subspan(first),
                          std::min(fitting(bytes, column_bytes), segments_.tile_limit()));
  }

  DeviceTracks send_queries(Rows queries) {
    const std::vector<const float*> pointers = segment_pointers(queries);
    const DeviceMatrix<const float> vectors =
        send_rows(device_, {pointers, queries.dimensions}, query_vectors_);
    query_buffers_.find_directions(space_, vectors);
    return query_buffers_.tile(segment_starts(queries), vectors, 0);
  }

  DeviceTracks track_tile(std::size_t first, std::size_t count) {
    const auto starts = std::span(starts_).subspan(first, count + 1);
    const DeviceMatrix<const float> vectors = segments_.tile(starts[0], starts.back() - starts[0]);
    if (segments_.resident()) return track_buffers_.tile(starts, vectors, starts[0]);
    track_buffers_.find_directions(space_, vectors);
    return track_buffers_.tile(starts, vectors, 0);
  }

  /// `results` are the `Shortlists` or the `Tally` that the distances are for.
  ScoredPairs score(const DeviceTracks& queries, std::size_t first, std::size_t count,
                    const auto& results) {
    TrackPairs pairs{space_.metric, reduction_, queries, track_tile(first, count)};
    if (!queries.sizes.empty()) {
      const std::size_t dimensions = segments_.dimensions();
      const DeviceMatrix<float> cosines =
          cosines_.matrix(queries.vectors.rows(), pairs.tracks.vectors.rows());
      device_.blas().row_products(queries.directions, pairs.tracks.directions, cosines);
      pairs.cosines = cosines;
      pairs.slack = filter_slack(space_.metric, dimensions, cosine_tolerance<float>(dimensions));
    }
    const DeviceMatrix<double> distances = distances_.matrix(queries.starts.size() - 1, count);
    score_tracks(device_.stream(), pairs, results, distances);
    return {space_.metric, distances};
  }

  Device& device_;
  Reduction reduction_;
  std::vector<std::size_t> starts_;
  std::vector<const float*> pointers_;
  std::size_t segment_bytes_;
  Claim claim_;
  DeviceRows segments_;
  DeviceBuffer<float> centre_;
  Space space_;
  TrackBuffers track_buffers_;
  Uploader<float> query_vectors_;
  TrackBuffers query_buffers_;
  DeviceBuffer<float> cosines_;
  DeviceBuffer<double> distances_;

  Uploader<std::uint32_t> tie_order_;
  ShortlistBuffers shortlists_;
  Downloader<Candidate, Neighbour> neighbours_;
  TallyBuffers tallies_;
};

}  // namespace

std::unique_ptr<VectorIndex> CudaBackend::segment_index(Rows tracks, Metric metric,
                                                        Reduction reduction) {
  return std::make_unique<CudaSegmentIndex>(device_, tracks, metric, reduction);
}

}  // namespace coverseek::gpu
