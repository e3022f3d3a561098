#pragma once

// A Standard MIDI File, from its bytes to notes and tempos.
//
// The parser is our own because conda-forge packages neither libsmf nor portSMF. It reads on past
// damage as a player does, since many files that people have collected are a little broken.

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace coverseek::midi {

/// Times are in quarter notes from the start of the file.
struct Note {
  double start = 0;
  double end = 0;
  std::uint8_t pitch = 0;     ///< 60 is middle C
  std::uint8_t velocity = 0;  ///< 1..127
};

/// What one instrument plays: the notes of one of the file's tracks with one channel and program.
struct Part {
  bool is_drums = false;
  std::uint8_t program = 0;           ///< the General MIDI instrument, from 0
  std::vector<Note> notes;            ///< in the order in which they start
  std::vector<std::uint8_t> volumes;  ///< each value, 0..127, that its volume is set to
};

/// It holds until the next one starts.
struct Tempo {
  double start = 0;    ///< in quarter notes
  double seconds = 0;  ///< the same moment, by the clock
  double seconds_per_quarter = 0.5;
};

struct Song {
  std::vector<Part> parts;
  std::vector<Tempo> tempos;  ///< in order of time; the first starts at 0
  double end = 0;             ///< of the last note, in quarter notes
  bool is_compound = false;   ///< whether its last time signature is 3/8, 6/8, 9/8 and so on
  /// A karaoke file's title, artist and further credits, in UTF-8.
  std::vector<std::string> credits;
  std::string losses;  ///< for the user; empty if all of the file was read

  /// The time by the clock, for one in quarter notes.
  [[nodiscard]] double seconds_at(double quarters) const;
};

/// Formats 0, 1 and 2, bare or in a wrapper such as RIFF. Throws if there is no usable header, or
/// past `limits::midi_mebibytes`.
Song parse(Bytes file);

}  // namespace coverseek::midi
