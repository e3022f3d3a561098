#pragma once

// The steps of backend/hypotheses.hpp that look at a pair of sections.

#include "backend/backend.hpp"
#include "kernels/align.hpp"

namespace coverseek::gpu {

/// Lowers each track's standing to that of its nearest section, in the best view of any of the
/// query's. `query` has `tempo_count` signatures for each, and `tracks` has each section's track.
/// The tracks from `skipped.x` up to and including `skipped.y` are passed over.
void scan_signatures(const Stream& stream, DeviceSpan<const Signature> query,
                     DeviceSpan<const Signature> signatures, DeviceSpan<const std::uint32_t> tracks,
                     uint2 skipped, DeviceSpan<Standing> standings);

/// A section that is to be aligned.
struct Listed {
  std::uint32_t row;      ///< of its signature and its record
  std::uint32_t slot;     ///< where its track's outcome goes
  std::uint32_t section;  ///< within its track
};

/// Each of some of a query's sections, with each of some listed ones.
struct SectionPairs {
  DeviceSpan<const Signature> query_signatures;  ///< of all its sections, as are the headers
  DeviceSpan<const SectionHeader> query_headers;
  std::uint32_t first_a = 0;
  std::uint32_t sections_a = 0;
  DeviceSpan<const Signature> signatures;
  HarmonyRows records;
  DeviceSpan<const Listed> listed;
};

/// What a job's result is for.
struct Purpose {
  Hypothesis hypothesis;
  std::uint32_t slot;
  float unit_strength;
};

struct Jobs {
  DeviceSpan<AlignmentJob> jobs;
  DeviceSpan<Purpose> purposes;
  DeviceSpan<unsigned> count;  ///< one value
};

/// Appends a job for each hypothesis of each pair, in any order. There is room for
/// `most_views_aligned` a pair.
void make_jobs(const Stream& stream, const SectionPairs& pairs, const Jobs& jobs);

/// Raises each slot's outcome to that of the strongest of its jobs.
void keep_strongest(const Stream& stream, DeviceSpan<const Purpose> purposes,
                    DeviceSpan<const std::int16_t> results, DeviceSpan<Outcome> best);

}  // namespace coverseek::gpu
