#pragma once

// A song's notes as beat chroma, in three stems. The front end mixes them in one way, and the
// network's training in many.

#include <array>
#include <cstdint>
#include <vector>

#include "coverseek/matrix.hpp"
#include "input/midi_file.hpp"

namespace coverseek::midi {

enum Stem : std::uint8_t { bass, lines, chords };  // lines are melodies: one note at a time

struct Stems {
  /// By `Stem`, each beats × 12 and in 0..1, from the first beat that sounds to the last.
  std::array<Matrix<double>, 3> chroma;
  std::vector<double> times;  ///< when each beat starts, in seconds
};

/// Throws if no instrument plays pitches, or past `limits::beats`.
Stems stems_of(const Song& song);

}  // namespace coverseek::midi
