#include "input/midi.hpp"

#include "target.hpp"

void read_input(coverseek::Bytes bytes) {
  coverseek::read_midi(bytes, {.track = [](auto&&) {}, .note = [](auto&&) {}});
}
