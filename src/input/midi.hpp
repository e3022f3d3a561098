#pragma once

#include "base/file.hpp"
#include "input/track_file.hpp"

namespace coverseek {

/// The front end "midi": gives `sink` the chroma that a recording of the file might have, and a
/// note if some of the file is lost to damage.
void read_midi(Bytes file, const TrackSink& sink);

}  // namespace coverseek
