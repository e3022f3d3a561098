#pragma once

// Several tracks can be one *recording*: files with the same chroma are, and so are a file's tracks
// before and after it changed. A track with no imported vector of its own has the one that was last
// imported for its recording. Such vectors cannot be computed again, and this is what keeps them
// with their music whatever happens to the files.

#include <string>
#include <vector>

#include "catalog/tracks.hpp"

namespace coverseek {

struct RecordingTrack {
  Key key;
  bool live;
  std::uint64_t fingerprint;
  std::string path;  ///< empty unless the track is known by its file's path
};

/// For each key, a number that the tracks of its recording share, or 0 if it is the only one. The
/// keys past the end are all alone.
Keys recording_numbers(const Store& store);

/// The recordings that have more than one live track, each with all its tracks, oldest first.
std::vector<std::vector<RecordingTrack>> shared_recordings(const Store& store);

/// Inside a `commit`. Makes one recording of those of the two tracks.
void join_recordings(const WriteLock& lock, Key a, Key b);

/// Inside a `commit`. Makes a recording of their own of some tracks, which leave its first behind.
void split_recording(const WriteLock& lock, const Keys& keys);

}  // namespace coverseek
