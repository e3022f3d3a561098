#include "input/audio/front_end.hpp"

#include <algorithm>

#include "chroma/beats.hpp"
#include "input/audio/beat_tracker.hpp"
#include "input/audio/chromagram.hpp"
#include "input/audio/onsets.hpp"
#include "input/audio/spectrogram.hpp"
#include "input/audio/tempo.hpp"

namespace coverseek::audio {
namespace {

/// The times of the beats, in seconds, between those of the first and last frames with sound.
std::vector<double> beat_times(const OnsetEnvelope& onsets, const Matrix<double>& frames) {
  const auto sounds = [&](std::size_t frame) { return std::ranges::max(frames[frame]) > 0; };
  std::size_t first = 0;
  std::size_t end = frames.rows();
  while (first < end && !sounds(first)) ++first;
  while (first < end && !sounds(end - 1)) --end;
  if (first == end) fail("is silent");

  const std::vector<float> strengths = onsets.strengths();
  std::vector<double> times;
  for (const std::size_t beat : track_beats(strengths, beat_periods(strengths))) {
    const double time = static_cast<double>(beat) / onset_rate;
    if (time * chroma_rate >= static_cast<double>(first) &&
        time * chroma_rate <= static_cast<double>(end))
      times.push_back(time);
  }
  return times;
}

}  // namespace

Track read_audio(const std::filesystem::path& path, const NoteSink& note) {
  Chromagram chromagram;
  OnsetEnvelope onsets;
  Spectrogram long_frames(chroma_frame, chroma_hop, [&](auto powers) { chromagram.add(powers); });
  Spectrogram short_frames(onset_frame, onset_hop, [&](auto powers) { onsets.add(powers); });
  const auto analyse = [&](std::span<const float> samples) {
    long_frames.push(samples);
    short_frames.push(samples);
  };
  const Tags tags = decode(path, analyse, note);
  long_frames.finish();
  short_frames.finish();

  const Matrix<double> frames = chromagram.chroma();
  const std::vector<double> beats = beat_times(onsets, frames);
  if (beats.size() < 2) fail("is too short to have beats");
  Track track = track_from_frames(frames, chroma_rate, beats);
  track.title = tags.title;
  track.artist = tags.artist;
  track.album = tags.album;
  track.composer = tags.composer;
  track.isrc = tags.isrc;
  track.front_end = "audio";
  return track;
}

}  // namespace coverseek::audio
