#include "input/msd.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "base/fail.hpp"
#include "chroma/beats.hpp"

namespace coverseek {
namespace {

constexpr std::size_t most_segments = 1'000'000;

/// One of the arrays under /analysis, in which the songs lie end to end.
class SongArray {
 public:
  SongArray(const hdf5::File& file, const hdf5::Dataset& songs, const std::string& name,
            std::size_t columns)
      : songs_(songs), index_field_("idx_" + name), array_(file.dataset("/analysis/" + name)) {
    if (array_.columns() != columns) {
      fail("{} has {} columns, not {}", array_.name(), array_.columns(), columns);
    }
  }

  [[nodiscard]] const std::string& name() const { return array_.name(); }

  [[nodiscard]] hdf5::RowRange range(std::size_t song) const {
    if (songs_.rows() == 1) return {0, array_.rows()};
    const bool last = song + 1 == songs_.rows();
    const auto starts = songs_.integers(index_field_.c_str(), {song, last ? 1U : 2U});
    const auto end = last ? static_cast<std::int64_t>(array_.rows()) : starts[1];
    if (starts[0] < 0 || end < starts[0]) fail("{} runs backwards", index_field_);
    return {static_cast<std::size_t>(starts[0]), static_cast<std::size_t>(end - starts[0])};
  }

  [[nodiscard]] Matrix<double> read(std::size_t song) const { return array_.numbers(range(song)); }

 private:
  const hdf5::Dataset& songs_;
  std::string index_field_;
  hdf5::Dataset array_;
};

class Songs {
 public:
  explicit Songs(const hdf5::File& file)
      : analysis_(file.dataset("/analysis/songs")),
        beats_(file, analysis_, "beats_start", 1),
        starts_(file, analysis_, "segments_start", 1),
        loudness_(file, analysis_, "segments_loudness_start", 1),
        pitches_(file, analysis_, "segments_pitches", pitch_classes) {
    if (file.has("/metadata/songs")) metadata_.emplace(file.dataset("/metadata/songs"));
  }

  [[nodiscard]] std::size_t size() const { return analysis_.rows(); }

  [[nodiscard]] std::string id(std::size_t song) const {
    return analysis_.strings("track_id", {song, 1})[0];
  }

  [[nodiscard]] Track track(std::size_t song) const {
    check_sizes(song);
    const Matrix<double> beats = beats_.read(song);
    const Matrix<double> starts = starts_.read(song);
    check_times(beats.values(), beats_.name());
    check_times(starts.values(), starts_.name());
    Track track{.id = id(song), .front_end = "echo-nest"};
    track.chroma =
        to_beats(average_over_beats(weighted_pitches(song), starts.values(), beats.values()));
    track.times.assign(beats.values().begin(), beats.values().end());
    if (metadata_) {
      track.title = metadata_->strings("title", {song, 1})[0];
      track.artist = metadata_->strings("artist_name", {song, 1})[0];
      if (metadata_->has_field("release"))
        track.album = metadata_->strings("release", {song, 1})[0];
    }
    return track;
  }

 private:
  void check_sizes(std::size_t song) const {
    const std::size_t beats = beats_.range(song).count;
    const std::size_t segments = starts_.range(song).count;
    if (beats < 2) fail("has no beats{}", beats == 1 ? ", only one beat time" : "");
    check_beat_count(beats);
    if (segments < 3) fail("has only {} segments", segments);
    if (segments > most_segments)
      fail("has {} segments, and the limit is {}", segments, most_segments);
    for (const SongArray* array : {&loudness_, &pitches_}) {
      const std::size_t rows = array->range(song).count;
      if (rows != segments) fail("{} has {} rows for {} segments", array->name(), rows, segments);
    }
  }

  /// Each segment's pitches, times its amplitude.
  [[nodiscard]] Matrix<double> weighted_pitches(std::size_t song) const {
    const Matrix<double> decibels = loudness_.read(song);
    Matrix<double> pitches = pitches_.read(song);
    for (std::size_t segment = 0; segment < pitches.rows(); ++segment) {
      const double amplitude = std::exp(decibels[segment][0] * (std::numbers::ln10 / 20));
      if (!std::isfinite(amplitude)) fail("{} holds {}", loudness_.name(), decibels[segment][0]);
      for (double& pitch : pitches[segment]) {
        if (!(pitch >= 0) || std::isinf(pitch)) fail("{} holds {}", pitches_.name(), pitch);
        pitch *= amplitude;
      }
    }
    return pitches;
  }

  hdf5::Dataset analysis_;
  SongArray beats_, starts_, loudness_, pitches_;
  std::optional<hdf5::Dataset> metadata_;
};

}  // namespace

void read_msd(const hdf5::File& file, const TrackSink& sink) {
  if (!file.has("/analysis/segments_pitches") && !file.has("/analysis/beats_start") &&
      file.has("/analysis/songs")) {
    fail("is an MSD summary file: it has the songs' tables, but no pitches or beats");
  }
  const Songs songs(file);
  if (songs.size() == 0) fail("/analysis/songs is empty");
  if (songs.size() == 1) return sink.track(songs.track(0));
  for (std::size_t song = 0; song < songs.size(); ++song) {
    const std::string id = songs.id(song);
    if (id.empty()) fail("song {} of its {} has no track_id", song + 1, songs.size());
    try {
      sink.track(songs.track(song));
    } catch (const Error& error) {
      sink.problem(id, error.what());
    }
  }
}

}  // namespace coverseek
