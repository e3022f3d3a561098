#pragma once

// What plays when, in a concert, a mix or a broadcast.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coverseek/search.hpp"

namespace coverseek {

/// One performance, or a stretch of music that is unidentified.
struct Segment {
  /// Of the recording. For a cover, it may reach past the part that aligns, to the pauses around
  /// it.
  Stretch stretch;
  std::optional<Match> match;  ///< always with its alignment, in which A is the recording
};

struct SetList {
  std::string query;
  std::string problem;            ///< why the recording could not be scanned, or empty
  std::vector<Segment> segments;  ///< in order of time; none overlaps another
  Stretch whole;                  ///< all of the recording
  std::size_t candidates = 0;
  std::string device;
};

struct ScanOptions {
  std::optional<Names> only;  ///< narrows the candidates
};

using SetListSink = std::function<void(SetList)>;

/// Gives `sink` a set list for each file, and for each file under a folder, in order. The system
/// must be a model that reranks.
void scan_files(const Catalog& catalog, const System& system, const Paths& inputs,
                const SetListSink& sink, const ScanOptions& options = {},
                const Runtime& runtime = Runtime());

/// The same for recordings in memory.
std::vector<SetList> scan_tracks(const Catalog& catalog, const System& system,
                                 std::span<const Track> recordings, const ScanOptions& options = {},
                                 const Runtime& runtime = Runtime());

}  // namespace coverseek
