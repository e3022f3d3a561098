#include "input/midi_stems.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "chroma/beats.hpp"

namespace coverseek::midi {
namespace {

constexpr std::size_t fewest_notes = 4;  // in a part

/// With linear interpolation. There is at least one value.
double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - below);
}

/// In quarter notes: one (dotted, in compound time), halved or doubled toward what a listener would
/// tap at the tempo that is held longest.
double beat_length(const Song& song) {
  const Tempo* main = &song.tempos.front();
  double longest = 0;
  for (const Tempo& tempo : song.tempos) {
    const double end = &tempo == &song.tempos.back() ? song.end : (&tempo)[1].start;
    const double held = std::min(end, song.end) - tempo.start;
    if (held > longest) std::tie(main, longest) = std::pair(&tempo, held);
  }
  const double length = song.is_compound ? 1.5 : 1;
  const double per_minute = 60 / main->seconds_per_quarter / length;
  return per_minute < 72 ? length / 2 : per_minute > 176 ? length * 2 : length;
}

/// When a note is heard, in beats from the start of the file.
struct Sound {
  double start, end;
};

Sound sound_of(const Note& note, double beat) {
  constexpr double shortest = 0.05, longest = 16, release = 0.15;
  const double start = note.start / beat;
  return {start, start + std::clamp((note.end - note.start) / beat, shortest, longest) + release};
}

/// General MIDI's programs from 112 on are percussion and sound effects.
bool is_pitched(const Part& part) {
  return !part.is_drums && part.program < 112 && part.notes.size() >= fewest_notes;
}

/// Pianos, tuned percussion, guitars without distortion, pizzicato strings and the harp.
bool dies_away(int program) {
  return program < 16 || (program >= 24 && program < 29) || program == 45 || program == 46;
}

Stem stem_of(const Part& part, double beat) {
  const auto notes = static_cast<double>(part.notes.size());
  double pitches = 0;
  double onsets = 0;  // notes that start on the same sixth of a beat have one between them
  double last_onset = -1;
  for (const Note& note : part.notes) {
    pitches += note.pitch;
    const double onset = std::nearbyint(note.start / beat * 6);
    if (onset != std::exchange(last_onset, onset)) ++onsets;
  }
  const bool is_bass_guitar = part.program >= 32 && part.program < 40;
  if (is_bass_guitar || pitches / notes < 45) return bass;
  return notes / onsets < 1.3 ? lines : chords;
}

/// Adds each note to the beats that it is heard in, by its loudness and its share of each.
void add_part(const Part& part, double beat, double first_beat, Stems& stems) {
  const Stem stem = stem_of(part, beat);
  Matrix<double>& chroma = stems.chroma[stem];
  const double volume =
      part.volumes.empty() ? 0.8
                           : quantile({part.volumes.begin(), part.volumes.end()}, 0.5) / 127 + 0.05;
  for (const Note& note : part.notes) {
    // Notes count for less the further they are from the middle of their stem's range.
    const double distance = (note.pitch - (stem == bass ? 45 : 62)) / 18.0;
    const double loudness = note.velocity / 127.0 * volume * std::exp(-0.5 * distance * distance);
    const Sound sound = sound_of(note, beat);
    const double start = sound.start - first_beat;
    const double end = std::min<double>(sound.end - first_beat, chroma.rows());
    for (auto row = static_cast<std::size_t>(start); row < end; ++row) {
      const double enters = std::max<double>(row, start);
      const double decay = dies_away(part.program) ? std::exp((start - enters) / 3) : 1;
      chroma[row][note.pitch % pitch_classes] +=
          loudness * decay * (std::min<double>(row + 1, end) - enters);
    }
  }
}

/// Scales a stem so that the loudest tenth of its beats reach 1, and clips those.
void level(Matrix<double>& chroma) {
  std::vector<double> peaks;
  for (std::size_t row = 0; row < chroma.rows(); ++row) {
    if (const double peak = std::ranges::max(chroma[row]); peak > 0) peaks.push_back(peak);
  }
  if (peaks.empty()) return;
  const double loud = quantile(std::move(peaks), 0.9);
  for (double& bin : chroma.values()) bin = std::min(bin / loud, 1.0);
}

}  // namespace

Stems stems_of(const Song& song) {
  const double beat = beat_length(song);
  Sound all{std::numeric_limits<double>::infinity(), 0};
  for (const Part& part : song.parts) {
    if (!is_pitched(part)) continue;
    for (const Note& note : part.notes) {
      const Sound sound = sound_of(note, beat);
      all = {std::min(all.start, sound.start), std::max(all.end, sound.end)};
    }
  }
  if (all.end == 0) {
    fail("has no pitched instrument that plays {} notes or more{}{}", fewest_notes,
         song.losses.empty() ? "" : ": ", song.losses);
  }
  const double first_beat = std::floor(all.start);
  // The release of the song's last note does not begin another beat.
  const double end_beat = std::min(std::ceil(all.end), std::floor(song.end / beat) + 1);
  constexpr double countable = 1e18;  // a damaged file can claim more than an integer holds
  const auto beats = static_cast<std::size_t>(std::min(end_beat - first_beat, countable));
  check_beat_count(beats);

  Stems stems;
  stems.chroma.fill(Matrix<double>(beats, pitch_classes));
  for (const Part& part : song.parts) {
    if (is_pitched(part)) add_part(part, beat, first_beat, stems);
  }
  std::ranges::for_each(stems.chroma, level);
  for (std::size_t row = 0; row < beats; ++row)
    stems.times.push_back(song.seconds_at((first_beat + row) * beat));
  return stems;
}

}  // namespace coverseek::midi
