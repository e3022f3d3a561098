#pragma once

// The steps of a `SequenceIndex` that look at whole tracks.

#include "kernels/hypotheses.hpp"

namespace coverseek::gpu {

/// One query's ranking in the making. Each array has a value for each track.
struct Standings {
  DeviceSpan<const std::uint32_t> first_rows;  ///< of its sections; and one more, past the last
  DeviceSpan<Standing> unaligned;              ///< which holds its distance
  DeviceSpan<Outcome> best;
  DeviceSpan<Standing> current;
  /// The current standings in ascending order, and whose they are.
  DeviceSpan<Standing> sorted;
  DeviceSpan<std::uint32_t> order;
};

/// Appends the sections of the tracks that stand no lower than the `depth`-th, in any order, and
/// adds their number to `count[0]`. Each track's slot is its number.
void list_sections(const Stream& stream, const Standings& standings, std::size_t depth,
                   DeviceSpan<Listed> listed, DeviceSpan<unsigned> count);

/// Gives those same tracks the standings that follow from their outcomes.
void promote(const Stream& stream, const Standings& standings, std::size_t depth);

/// Writes how many tracks were aligned, and how many stand no lower than the k-th.
void count_first(const Stream& stream, const Standings& standings, std::size_t k,
                 DeviceSpan<unsigned> counts);

void report(const Stream& stream, const Standings& standings,
            DeviceSpan<const std::uint32_t> tracks, DeviceSpan<Ranked> ranked);

}  // namespace coverseek::gpu
