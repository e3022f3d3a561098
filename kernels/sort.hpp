#pragma once

#include <cstdint>
#include <vector>

#include "kernels/memory.hpp"
#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// Thrust's temporary arrays, kept from one sort to the next.
using SortMemory = std::vector<DeviceBuffer<char>>;

/// Sorts `labels` stably, and says in `members` where each came from.
void sort_labels(const Stream& stream, DeviceSpan<std::uint32_t> labels,
                 DeviceSpan<std::uint32_t> members, SortMemory& memory);

}  // namespace coverseek::gpu
