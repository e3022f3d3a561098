#pragma once

#include <cstdint>

#include "backend/alignment.hpp"
#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// Sequences stored end to end: sequence s has the beats from `starts[s]` up to `starts[s + 1]`.
struct Sequences {
  DeviceSpan<const Harmony> beats;
  DeviceSpan<const std::uint32_t> starts;
};

/// The result of each job, as backend/alignment.hpp defines it.
void align(const Stream& stream, const Sequences& sequences, DeviceSpan<const AlignmentJob> jobs,
           DeviceSpan<std::int16_t> results);

}  // namespace coverseek::gpu
