#pragma once

#include "input/hdf5.hpp"
#include "input/track_file.hpp"

namespace coverseek {

/// A Million Song Dataset file: of one song, or an aggregate of many.
void read_msd(const hdf5::File& file, const TrackSink& sink);

}  // namespace coverseek
