#pragma once

#include "catalog/track_writer.hpp"
#include "coverseek/add.hpp"

namespace coverseek {

/// Counts what `put` does with a track. Returns its key, or 0 if `input` had to be skipped.
template <class Put>
Key count_outcome(const std::string& input, AddReport& report, Put put) {
  using enum TrackWriter::Outcome;
  try {
    const auto [key, outcome] = put();
    ++(outcome == added || outcome == updated ? report.added : report.unchanged);
    report.updated += outcome == updated ? 1 : 0;
    report.moved += outcome == moved ? 1 : 0;
    return key;
  } catch (const Conflict& conflict) {
    report.skipped.push_back({input, conflict.what()});
    return 0;
  }
}

/// Commits tracks that came from no file.
inline void commit_tracks(TrackWriter& writer, std::span<const Track> tracks, AddReport& report) {
  writer.commit([&] {
    for (const Track& track : tracks) {
      count_outcome(track.id, report, [&] { return writer.put(track, ""); });
    }
  });
}

}  // namespace coverseek
