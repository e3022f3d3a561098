// coverseek-audio-reader: the process that decodes audio for the program. Not for use by hand.

#include "input/audio/decoder.hpp"
#include "input/audio/front_end.hpp"
#include "input/protocol.hpp"

int main() {
  using namespace coverseek;
  serve_reads(audio::decoder_version(), [](const std::string& path, const TrackSink& sink) {
    sink.track(audio::read_audio(path, sink.note));
  });
}
