#pragma once

// Imported vectors cannot be computed again, so they have to stay with their music whatever happens
// to the files. Two kinds of link see to that:
//
// - Files with the same chroma are one *recording*. A track with no imported vector of its own has
//   the one that was last imported for its recording.
// - If there is none, the track of a file that has changed has what the old track had. Such a
//   *change* is doubtful if the two do not sound alike, and is then kept only while the old music
//   is nowhere else in the catalog.

#include <string>
#include <vector>

#include "catalog/tracks.hpp"

namespace coverseek {

struct Loan {
  Key borrower;
  Key owner;
};

/// The tracks that have another's vector. `owners` lists those that have their own, in the order of
/// their import.
std::vector<Loan> loans(const Store& store, std::span<const std::span<const Key>> owners);

/// The paths of each recording that is in several files.
std::vector<std::vector<std::string>> copied_files(const Store& store);

/// The oldest track of a track's recording.
Key first_of_recording(const Store& store, Key key);

/// A track, present or past, that has this chroma and is known by its file's path; or 0.
Key file_with_chroma(const Store& store, std::uint64_t fingerprint, Key other_than = 0);

/// Inside a `commit`. Makes a track one recording with the files, present or past, that have its
/// chroma.
void join_recording(const WriteLock& lock, Key key);

/// Inside a `commit`.
void record_change(const WriteLock& lock, Key old_track, Key new_track, bool doubtful);

/// Forgets each doubtful change whose old music has turned up in another file, as it was or edited.
/// Returns the new tracks of the doubtful changes that remain.
Keys settle_changes(const WriteLock& lock);

}  // namespace coverseek
