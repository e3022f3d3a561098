// coverseek-reader FEATURE: the process that reads feature files and MIDI files for the program.
// Not for use by hand.

#include "input/hdf5.hpp"
#include "input/protocol.hpp"
#include "input/track_file.hpp"

int main(int count, char** arguments) {
  using namespace coverseek;
  if (count != 2) return 2;
  serve_reads(hdf5::version(), [&](const std::string& path, const TrackSink& sink) {
    read_track_file(path, parse_feature(arguments[1]), sink);
  });
}
