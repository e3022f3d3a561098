#pragma once

// Feature files and MIDI files, from their bytes to tracks. This runs in the reader processes
// alone.

#include <filesystem>
#include <functional>
#include <string>

#include "coverseek/track.hpp"

namespace coverseek {

/// Takes what a file holds.
struct TrackSink {
  /// A track with no id of its own gets the file's path.
  std::function<void(Track)> track;
  /// One of a file's many tracks is unusable.
  std::function<void(const std::string& id, const std::string& reason)> problem;
  /// Something that the user should know of a file that is usable. It does not name the file.
  std::function<void(const std::string& text)> note;
};

/// An .npy, HDF5 or MIDI file. Throws an `Error` with the reason, which does not name the file, if
/// the file is unusable.
void read_track_file(const std::filesystem::path& path, Feature feature, const TrackSink& sink);

}  // namespace coverseek
