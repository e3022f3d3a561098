#include "input/midi.hpp"

#include <algorithm>

#include "input/midi_stems.hpp"

namespace coverseek {
namespace {

// Bare notes are much cleaner than the chroma of any recording, so the mix adds what a band and a
// room would.
constexpr double stem_gains[] = {0.6, 0.8, 1};
/// By semitones above a note: itself, and its fifth and third harmonics.
constexpr std::pair<std::size_t, double> partials[] = {{0, 1}, {4, 0.08}, {7, 0.2}};
constexpr double reverberation = 0.2;  // of the beat before
constexpr double noise_floor = 0.2;    // of a beat's peak

Matrix<double> mix(const midi::Stems& stems) {
  const std::size_t beats = stems.times.size();
  Matrix<double> chroma(beats, pitch_classes);
  for (std::size_t stem = 0; stem < stems.chroma.size(); ++stem) {
    for (std::size_t beat = 0; beat < beats; ++beat) {
      for (std::size_t pitch = 0; pitch < pitch_classes; ++pitch) {
        const double played = stem_gains[stem] * stems.chroma[stem][beat][pitch];
        for (const auto& [interval, share] : partials) {
          const std::size_t bin = (pitch + interval) % pitch_classes;
          chroma[beat][bin] += share * played;
          if (beat + 1 < beats) chroma[beat + 1][bin] += reverberation * share * played;
        }
      }
    }
  }
  for (std::size_t beat = 0; beat < beats; ++beat) {
    const double noise = noise_floor * std::ranges::max(chroma[beat]);
    for (double& bin : chroma[beat]) bin += noise;
  }
  return chroma;
}

}  // namespace

void read_midi(Bytes file, const TrackSink& sink) {
  const midi::Song song = midi::parse(file);
  const midi::Stems stems = midi::stems_of(song);
  Track track = track_from_chroma(mix(stems), stems.times);
  track.front_end = "midi";
  // A MIDI track's name is no title: it is usually "Piano", "Track 1" or the like.
  if (!song.credits.empty()) track.title = song.credits[0];
  if (song.credits.size() > 1) track.artist = song.credits[1];
  if (!song.losses.empty()) sink.note(song.losses);
  sink.track(std::move(track));
}

}  // namespace coverseek
