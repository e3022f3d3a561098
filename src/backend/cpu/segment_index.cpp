// A search sweeps blocks of queries over bands of tracks, and hands each pair to a *collector*. It
// is first offered the pair's bounds, and gets the exact distance only if those do not settle it.
// All workers share one collector.

#include <atomic>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/segment_tile.hpp"
#include "backend/cpu/shortlist.hpp"

namespace coverseek::cpu {
namespace {

/// Quantizing a segment costs about as much as this many exact distances to it.
constexpr std::size_t segments_to_quantize = 24;
/// A block of queries and a band of tracks stay in the L2 cache together.
constexpr std::size_t block_bytes = std::size_t{512} << 10;
constexpr std::size_t most_block_segments = 512;
constexpr std::size_t band_segments = 24 * tile_rows;
/// The most of the tracks' segments in one task, so that a job can soon be interrupted.
constexpr std::size_t slice_segments = std::size_t{1} << 15;

/// Keeps each query's k nearest tracks, in a heap with the farthest on top.
class NearestTracks {
 public:
  NearestTracks(std::size_t queries, const Selection& order)
      : order_(order), heaps_(queries, order.k), states_(queries) {}

  bool settle(std::size_t query, DistanceBounds bounds) {
    return bounds.lower > states_[query].limit.load(std::memory_order_relaxed);
  }

  void add(std::size_t query, Neighbour found) {
    State& state = states_[query];
    const std::span<Neighbour> heap = heaps_[query];
    const std::lock_guard lock(state.mutex);
    if (state.size == heap.size()) {
      if (!order_(found, heap[0])) return;
      std::ranges::pop_heap(heap, order_);
      --state.size;
    }
    heap[state.size++] = found;
    std::ranges::push_heap(heap.first(state.size), order_);
    if (state.size == heap.size()) state.limit.store(heap[0].distance, std::memory_order_relaxed);
  }

  Matrix<Neighbour> finish(const Workers& workers) {
    workers.for_each(heaps_.rows(), [&](std::size_t query, std::size_t) {
      std::ranges::sort(heaps_[query], order_);
    });
    return std::move(heaps_);
  }

 private:
  struct State {
    std::mutex mutex;
    std::size_t size = 0;
    std::atomic<double> limit = INFINITY;  // the distance of the k-th
  };

  Selection order_;
  Matrix<Neighbour> heaps_;
  std::vector<State> states_;
};

/// Counts each track for the first radius that holds it.
class TracksWithin {
 public:
  explicit TracksWithin(const Radii& radii) : radii_(radii), counts_(radii.values.size()) {}

  bool settle(std::size_t query, DistanceBounds bounds) {
    const double* end = radii_.values.data() + radii_.starts[query + 1];
    const double* radius =
        std::lower_bound(radii_.values.data() + radii_.starts[query], end, bounds.lower);
    if (radius == end) return true;
    if (*radius < bounds.upper) return false;
    std::atomic_ref(counts_[radius - radii_.values.data()]).fetch_add(1, std::memory_order_relaxed);
    return true;
  }

  void add(std::size_t query, Neighbour found) { settle(query, {found.distance, found.distance}); }

  std::vector<std::uint32_t> finish() {
    for (std::size_t query = 0; query + 1 < radii_.starts.size(); ++query) {
      std::uint32_t* first = counts_.data() + radii_.starts[query];
      std::partial_sum(first, counts_.data() + radii_.starts[query + 1], first);
    }
    return std::move(counts_);
  }

 private:
  const Radii& radii_;
  std::vector<std::uint32_t> counts_;
};

class CpuSegmentIndex final : public VectorIndex {
 public:
  CpuSegmentIndex(Rows tracks, Metric metric, Reduction reduction, const CpuBackend& backend)
      : tracks_(tracks),
        starts_(segment_starts(tracks)),
        metric_(metric),
        reduction_(reduction),
        backend_(backend) {}

  Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                            std::span<const std::uint32_t> tie_order) override {
    NearestTracks collector(queries.size(), {tracks_, metric_, k, tie_order});
    sweep(queries, collector);
    return collector.finish(backend_.workers);
  }

  std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) override {
    TracksWithin collector(radii);
    sweep(queries, collector);
    return collector.finish();
  }

 private:
  static constexpr std::size_t no_query = SIZE_MAX;

  struct Range {
    std::size_t first;
    std::size_t end;
  };

  /// Cuts the tracks that `starts` describes into ranges of about `segments` segments.
  static std::vector<Range> ranges(std::span<const std::size_t> starts, std::size_t segments) {
    std::vector<Range> all;
    for (std::size_t first = 0; first + 1 < starts.size(); first = all.back().end)
      all.push_back({first, first + tracks_fitting(starts.subspan(first), segments)});
    return all;
  }

  /// Quantizes the tracks once enough segments have come to repay it. The Manhattan metric has no
  /// filter.
  void expect(std::size_t query_segments) {
    segments_seen_ += query_segments;
    if (quantized_ || metric_ == Metric::manhattan || segments_seen_ < segments_to_quantize) return;
    centre_ = filter_centre(tracks_, metric_);
    quantized_ = std::make_unique<QuantizedTracks>(tracks_, metric_, centre_, &backend_.workers);
  }

  /// The query that each track is, or `no_query`. Empty unless every query is one of the tracks.
  [[nodiscard]] std::vector<std::size_t> queries_of_tracks(Rows queries) const {
    std::unordered_multimap<const float*, std::size_t> left;
    for (std::size_t query = 0; query < queries.size(); ++query)
      left.emplace(queries[query], query);
    std::vector<std::size_t> found(tracks_.size(), no_query);
    for (std::size_t track = 0; track < tracks_.size(); ++track) {
      const auto same = left.find(tracks_[track]);
      if (same == left.end() || queries.segments(same->second) != tracks_.segments(track)) continue;
      found[track] = same->second;
      left.erase(same);
    }
    return left.empty() ? found : std::vector<std::size_t>();
  }

  template <class Collector>
  void sweep(Rows queries, Collector& collector) {
    if (queries.size() == 0) return;
    const std::vector<std::size_t> query_starts = segment_starts(queries);
    expect(query_starts.back());
    // If most tracks are queries, it is quicker to meet each track with those before it, and to let
    // one product serve both ways.
    const std::vector<std::size_t> mirror = quantized_ && 2 * query_starts.back() > starts_.back()
                                                ? queries_of_tracks(queries)
                                                : std::vector<std::size_t>();
    const std::size_t fitting = std::max(block_bytes / (2 * tracks_.dimensions), column_block);
    const std::vector<Range> blocks =
        ranges(mirror.empty() ? query_starts : starts_,
               std::min({fitting / column_block * column_block, most_block_segments,
                         backend_.memory / (band_segments * sizeof(float))}));
    const std::size_t pieces = divide_up(4 * backend_.workers.size(), blocks.size());
    const std::vector<Range> slices =
        ranges(starts_, std::min(divide_up(starts_.back(), pieces), slice_segments));

    backend_.workers.for_each(blocks.size() * slices.size(), [&](std::size_t task, std::size_t) {
      const Range block = blocks[task / slices.size()];
      Range slice = slices[task % slices.size()];
      if (!mirror.empty()) slice.end = std::min(slice.end, block.end);
      if (slice.first >= slice.end) return;
      quantized_ ? filter(queries, mirror, block, slice, collector)
                 : scan(queries, block, slice, collector);
    });
  }

  template <class Collector>
  void scan(Rows queries, Range block, Range slice, Collector& collector) const {
    for (std::size_t track = slice.first; track < slice.end; ++track) {
      for (std::size_t query = block.first; query < block.end; ++query)
        collector.add(query, rescore(queries, query, track, {}));
    }
  }

  /// With a `mirror`, the block is a range of the tracks and not of the queries.
  template <class Collector>
  void filter(Rows queries, std::span<const std::size_t> mirror, Range block, Range slice,
              Collector& collector) const {
    const Rows columns =
        (mirror.empty() ? queries : tracks_).slice(block.first, block.end - block.first);
    SegmentTile tile({columns, metric_, centre_}, *quantized_, metric_, reduction_);
    const auto offer = [&](std::size_t query, std::size_t track, const SegmentTile::Pair& pair) {
      if (query != no_query && !collector.settle(query, pair.segments.bounds(pair.whole)))
        collector.add(query, rescore(queries, query, track, pair));
    };
    for (std::size_t track = slice.first; track < slice.end;) {
      const auto rest = std::span(starts_).subspan(track, slice.end - track + 1);
      const std::size_t band_end = track + tracks_fitting(rest, band_segments);
      for (tile.compute(track, band_end); track < band_end; ++track) {
        for (std::size_t own = block.first; own < block.end; ++own) {
          const SegmentTile::Pair pair = tile.pair(own - block.first, track);
          offer(mirror.empty() ? own : mirror[own], track, pair);
          if (!mirror.empty() && track < block.first)
            offer(mirror[track], own, SegmentTile::mirrored(pair));
        }
      }
    }
  }

  [[nodiscard]] Neighbour rescore(Rows queries, std::size_t query, std::size_t track,
                                  const SegmentTile::Pair& pair) const {
    return {rescore_segments(metric_, reduction_, queries.track(query), tracks_.track(track),
                             pair.whole, pair.estimates),
            static_cast<std::uint32_t>(track)};
  }

  Rows tracks_;
  std::vector<std::size_t> starts_;
  Metric metric_;
  Reduction reduction_;
  const CpuBackend& backend_;
  std::size_t segments_seen_ = 0;
  std::vector<float> centre_;
  std::unique_ptr<QuantizedTracks> quantized_;
};

}  // namespace

std::unique_ptr<VectorIndex> CpuBackend::segment_index(Rows tracks, Metric metric,
                                                       Reduction reduction) {
  return std::make_unique<CpuSegmentIndex>(tracks, metric, reduction, *this);
}

}  // namespace coverseek::cpu
