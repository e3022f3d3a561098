#include "kernels/standings.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// Whether this thread's place in the order is among the first `depth`, or ties with them.
__device__ __forceinline__ bool is_within(const Standings& all, std::size_t depth) {
  return thread_item() < all.sorted.size() && all.sorted[thread_item()] <= all.sorted[depth - 1];
}

__device__ __forceinline__ std::uint32_t sections_of(const Standings& all, std::uint32_t track) {
  return all.first_rows[track + 1] - all.first_rows[track];
}

__device__ __forceinline__ std::uint32_t count_below(const Standings& all, Standing standing) {
  return lower_bound<Standing>(all.sorted, standing);
}

__global__ void list_sections_kernel(Standings all, std::size_t depth, DeviceSpan<Listed> listed,
                                     DeviceSpan<unsigned> count) {
  if (!is_within(all, depth)) return;
  const std::uint32_t track = all.order[thread_item()];
  const std::uint32_t sections = sections_of(all, track);
  const unsigned first = atomicAdd(count.data(), sections);
  for (std::uint32_t section = 0; section < sections; ++section)
    listed[first + section] = {all.first_rows[track] + section, track, section};
}

__global__ void promote_kernel(Standings all, std::size_t depth) {
  if (!is_within(all, depth)) return;
  const std::uint32_t track = all.order[thread_item()];
  all.current[track] =
      aligned_standing(distance_in(all.unaligned[track]), all.best[track], sections_of(all, track));
}

__global__ void count_first_kernel(Standings all, std::size_t k, DeviceSpan<unsigned> counts) {
  if (thread_item() > 0) return;
  counts[0] = count_below(all, first_unaligned);
  counts[1] = k > 0 ? count_below(all, all.sorted[k - 1] + 1) : 0;
}

__global__ void report_kernel(Standings all, DeviceSpan<const std::uint32_t> tracks,
                              DeviceSpan<Ranked> ranked) {
  if (thread_item() >= tracks.size()) return;
  const std::uint32_t track = tracks[thread_item()];
  ranked[thread_item()] = {track, all.current[track], distance_in(all.unaligned[track]),
                           count_below(all, all.current[track] + 1), all.best[track]};
}

}  // namespace

void list_sections(const Stream& stream, const Standings& standings, std::size_t depth,
                   DeviceSpan<Listed> listed, DeviceSpan<unsigned> count) {
  launch(list_sections_kernel, thread_each(standings.sorted.size()), stream, standings, depth,
         listed, count);
}

void promote(const Stream& stream, const Standings& standings, std::size_t depth) {
  launch(promote_kernel, thread_each(standings.sorted.size()), stream, standings, depth);
}

void count_first(const Stream& stream, const Standings& standings, std::size_t k,
                 DeviceSpan<unsigned> counts) {
  launch(count_first_kernel, thread_each(1), stream, standings, k, counts);
}

void report(const Stream& stream, const Standings& standings,
            DeviceSpan<const std::uint32_t> tracks, DeviceSpan<Ranked> ranked) {
  launch(report_kernel, thread_each(tracks.size()), stream, standings, tracks, ranked);
}

}  // namespace coverseek::gpu
