// A reader whose "files" are instructions: crash, hang, throw, send a note or tags, or give
// that many tracks.

#include <unistd.h>

#include <csignal>

#include "coverseek/error.hpp"
#include "input/protocol.hpp"

int main() {
  coverseek::serve_reads("mock", [](const std::string& path, const coverseek::TrackSink& sink) {
    if (path == "crash") std::raise(SIGKILL);
    if (path == "throw") throw coverseek::Error("bad bytes");
    if (path == "hang") pause();
    if (path == "note") return sink.note("is scratched");
    if (path == "tags") {
      return sink.track({.title = "Caf\xe9",
                         .artist = std::string(1023, 'a') + "é",
                         .album = "Début",
                         .composer = "Björk",
                         .isrc = "GBAYE6500521"});
    }
    for (int i = 0; i < std::stoi(path); ++i) {
      sink.track({.id = std::to_string(i), .chroma = std::vector<coverseek::Beat>(5000)});
    }
  });
}
