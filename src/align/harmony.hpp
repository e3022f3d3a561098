#pragma once

// A track as it is aligned: cut into sections, each with the harmony of its beats. Catalogs store
// the result, so if it changes, so must its version in index/sections.cpp.

#include <cstddef>
#include <vector>

#include "backend/sections.hpp"

namespace coverseek {

/// A section with fewer sounding beats than this cannot be aligned.
inline constexpr std::size_t fewest_beats = 2 * run_beats;

/// Evenly spaced parts of `beats` beats, from the start of `chroma` to its end. Each overlaps the
/// next by at least half. `chroma` is longer than one part.
std::vector<Chroma> overlapping_parts(Chroma chroma, std::size_t beats);

/// A track without its silent ends, as one section. If that is longer than `longest_sequence`, it
/// is cut into overlapping sections of equal length.
std::vector<Chroma> sections(Chroma chroma);

/// The record of one section. If it lacks changes of harmony to align, because it is too short,
/// noise or a drone, the record is all zeros. Its measures of repetition take most of the time, and
/// only a score needs them.
std::vector<Harmony> record_of(Chroma section, bool to_score = true);

/// The records of all of a track's sections, end to end.
std::vector<Harmony> records_of(Chroma track);

}  // namespace coverseek
