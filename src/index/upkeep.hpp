#pragma once

// What `add` does about the catalog's other tracks, once the files have been read.

#include <functional>

#include "catalog/track_writer.hpp"
#include "input/discovery.hpp"

namespace coverseek {

/// An unmounted drive looks like a missing or empty folder. Throws if an input may be one.
void check_prunable(const Discovery& found);

/// Drops the `wanted` tracks whose files are gone from the input folders, and returns how many
/// went. Without `prune`, it only gives a note of them.
std::size_t sweep(const WriteLock& lock, const Discovery& found,
                  const std::function<bool(const Source&)>& wanted, bool prune,
                  const Runtime& runtime);

/// Takes the imported vectors from each file that holds other music now, if the old music is in
/// another file. Gives notes of the files that `writer` found to be unlike what they were.
void settle_replaced_files(const WriteLock& lock, const TrackWriter& writer,
                           const Runtime& runtime);

/// Gives a note if tracks of these files have copies elsewhere in the catalog that are gone, or if
/// `any_added`, that are still there.
void notice_copies(const Store& store, const Discovery& found, bool any_added,
                   const Runtime& runtime);

}  // namespace coverseek
