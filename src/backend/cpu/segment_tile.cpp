#include "backend/cpu/segment_tile.hpp"

#include "backend/cpu/filter.hpp"

namespace coverseek::cpu {

QuantizedTracks::QuantizedTracks(Rows tracks, Metric metric, std::span<const float> centre,
                                 const Workers* workers)
    : starts(segment_starts(tracks)), sizes(2, starts.back()), largest_squares(tracks.size()) {
  directions.reshape(starts.back() + tile_rows, tracks.dimensions);
  std::fill(directions[starts.back()], directions[directions.rows()], 0);
  std::vector<float> errors(tracks.size());
  const auto quantize = [&](std::size_t first, std::size_t count) {
    std::vector<double> scratch(tracks.dimensions);
    for (std::size_t track = first; track < first + count; ++track) {
      for (std::size_t row = starts[track]; row < starts[track + 1]; ++row) {
        const QuantizedPoint point = quantize_point(tracks.track(track)[row - starts[track]].data(),
                                                    metric, centre, scratch, directions[row]);
        std::fill(directions[row] + tracks.dimensions, directions[row + 1], 0);
        sizes[0][row] = point.length;
        sizes[1][row] = point.square;
        largest_squares[track] = larger_square(largest_squares[track], point.square);
        errors[track] = std::max(errors[track], point.error);
      }
    }
  };
  workers != nullptr ? workers->for_blocks(tracks.size(), 64, quantize)
                     : quantize(0, tracks.size());
  error = std::ranges::max(errors);
}

SegmentTile::SegmentTile(QuantizedTracks queries, const QuantizedTracks& tracks, Metric metric,
                         Reduction reduction)
    : queries_(std::move(queries)),
      tracks_(tracks),
      metric_(metric),
      reduction_(reduction),
      slack_(filter_slack(metric, tracks.directions.columns(),
                          QuantizedPoint{.error = queries_.error}.tolerance(tracks.error))),
      panels_(queries_.starts.back(), tracks.directions.columns()) {
  for (std::size_t column = 0; column < queries_.starts.back(); ++column)
    panels_.set(column, queries_.directions[column]);
}

void SegmentTile::compute(std::size_t first, std::size_t end) {
  first_ = first;
  const std::size_t top = tracks_.starts[first];
  const std::size_t columns = round_up(queries_.starts.back(), Panels<std::int16_t>::width);
  estimates_.reshape(round_up(tracks_.starts[end] - top, tile_rows), columns);
  least_.reshape(end - first, columns);
  sums_.reshape(end - first, columns);
  multiply({tracks_.directions, top}, panels_, 0, estimates_);
  for (std::size_t track = first; track < end; ++track) {
    const std::size_t row = tracks_.starts[track];
    estimate_segments(metric_, estimates_, row - top, tracks_.segments(track),
                      tracks_.sizes_from(row), queries_.sizes_from(0), least_[track - first],
                      sums_[track - first]);
  }
}

}  // namespace coverseek::cpu
