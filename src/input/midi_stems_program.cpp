// coverseek-midi-stems FILE: writes a MIDI file's stems to standard output, as 3 × beats × 12 raw
// float64. tools/network/ trains on them.

#include <cstdio>

#include "input/midi_stems.hpp"

int main(int count, char** arguments) try {
  using namespace coverseek;
  if (count != 2) return 2;
  const midi::Stems stems = midi::stems_of(midi::parse(MappedFile(arguments[1]).bytes()));
  for (const Matrix<double>& stem : stems.chroma) {
    const Bytes bytes = bytes_of(stem.values());
    if (std::fwrite(bytes.data(), bytes.size(), 1, stdout) != 1) return 1;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
