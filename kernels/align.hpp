#pragma once

#include <cstdint>

#include "backend/sections.hpp"
#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// Sequences or records, end to end: number n has the rows from `starts[n]` up to `starts[n + 1]`.
struct HarmonyRows {
  DeviceSpan<const Harmony> rows;
  DeviceSpan<const std::size_t> starts;

  __device__ __forceinline__ DeviceSpan<const Harmony> operator[](std::size_t n) const {
    return rows.slice(starts[n], starts[n + 1] - starts[n]);
  }
};

/// The result of each job, as backend/alignment.hpp defines it. A job's `a` is the number of one of
/// the `sequences`, and its `b` names one of the `records`, which is halved as it is read.
void align(const Stream& stream, const HarmonyRows& sequences, const HarmonyRows& records,
           DeviceSpan<const AlignmentJob> jobs, DeviceSpan<std::int16_t> results);

}  // namespace coverseek::gpu
