#pragma once

// Data that is computed from each track's chroma, such as a model's vectors. All of it is made and
// stored here.

#include <functional>
#include <vector>

#include "catalog/track_data.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

/// How to compute one set, or several that share some of their work.
struct Derivation {
  std::vector<DataSet> sets;
  double track_work = 0;        ///< about how many multiply-adds a track takes
  std::size_t most_tracks = 0;  ///< in a batch, which bounds its memory
  /// The rows of a batch of tracks, for each of the sets.
  std::function<std::vector<TrackRows>(std::span<const Key>, std::span<const Chroma>)> compute;
  std::string_view stage = "embedding";  ///< as the progress bar names it
};

/// Computes the rows of all these tracks, and commits them batch by batch.
void derive_and_store(const WriteLock& lock, const Derivation& derivation, const Keys& keys,
                      const Runtime& runtime);

/// Computes the rows that `data`, which is of one of the derivation's sets, lacks. They stay in
/// memory.
void derive_in_memory(const Store& store, const Derivation& derivation, const Keys& keys,
                      TrackData& data, const Runtime& runtime);

/// Computes and commits the rows of those tracks that any of the sets lacks. Returns how many
/// tracks those were.
std::size_t store_missing(const WriteLock& lock, const Derivation& derivation, const Keys& keys,
                          const Runtime& runtime);

/// The same, but only if the catalog can be written to without waiting. The rows of `unstored`'s
/// set go there if there is no room for them.
void store_if_possible(const Store& store, const Derivation& derivation, const Keys& keys,
                       TrackData& unstored, const Runtime& runtime);

/// Brings `data`, which is of one of the derivation's sets, up to date, and gives it all these
/// tracks. What is missing is stored if possible, and otherwise stays in memory.
void ensure_data(const Store& store, const Derivation& derivation, const Keys& keys,
                 TrackData& data, const Runtime& runtime);

}  // namespace coverseek
