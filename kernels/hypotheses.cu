#include "kernels/hypotheses.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

constexpr unsigned threads = 128;

__device__ __forceinline__ int add_products(int4 a, int4 b, int sum) {
  return __dp4a(a.w, b.w, __dp4a(a.z, b.z, __dp4a(a.y, b.y, __dp4a(a.x, b.x, sum))));
}

/// One thread meets a section in all views. It takes 16 of each key's dimensions at a time, and
/// keeps the section's in registers, so that each load of the query's serves all 12 keys.
__device__ __forceinline__ ViewProducts meet(DeviceSpan<const Signature> query,
                                             DeviceSpan<const Signature> section) {
  constexpr unsigned pieces = key_dimensions / sizeof(int4);
  const auto views = query.as<const int4>();
  ViewProducts pair{};
  int square = 0;
#pragma unroll 1
  for (unsigned piece = 0; piece < pieces; ++piece) {
    int4 own[pitch_classes];
#pragma unroll
    for (unsigned key = 0; key < pitch_classes; ++key) {
      own[key] = section.as<const int4>()[key * pieces + piece];
      square = add_products(own[key], own[key], square);
    }
#pragma unroll
    for (unsigned part = 0; part < view_count; ++part) {
      const unsigned tempo = part / pitch_classes;
      const int4 theirs = views[part * pieces + piece];
      pair.squares[tempo] = add_products(theirs, theirs, pair.squares[tempo]);
#pragma unroll
      for (unsigned key = 0; key < pitch_classes; ++key) {
        int& product = pair.products[tempo * pitch_classes + key];
        product = add_products(theirs, own[(part + key) % pitch_classes], product);
      }
    }
  }
#pragma unroll
  for (int& both : pair.squares) both += square;
  return pair;
}

/// A thread for each section, and a row of blocks for each of the query's.
__global__ void __launch_bounds__(threads, 2)
    scan_kernel(DeviceSpan<const Signature> query, DeviceSpan<const Signature> signatures,
                DeviceSpan<const std::uint32_t> tracks, uint2 skipped,
                DeviceSpan<Standing> standings) {
  const std::size_t row = thread_item();
  if (row >= signatures.size() || (tracks[row] >= skipped.x && tracks[row] <= skipped.y)) return;
  const ViewProducts pair = meet(query.slice(std::size_t{blockIdx.y} * tempo_count, tempo_count),
                                 signatures.slice(row, 1));
  atomicMin(&standings[tracks[row]], unaligned_standing(pair.least_distance()));
}

/// A thread for each listed section, and a row of blocks for each of the query's.
__global__ void __launch_bounds__(threads, 2) make_jobs_kernel(SectionPairs pairs, Jobs out) {
  if (thread_item() >= pairs.listed.size()) return;
  const Listed b = pairs.listed[thread_item()];
  const std::uint32_t a = pairs.first_a + blockIdx.y;
  const SectionHeader& first = pairs.query_headers[a];
  const SectionHeader& second = pairs.records[b.row].as<const SectionHeader>()[0];
  const unsigned count = views_to_align(first, second);
  if (count == 0) return;
  const ViewProducts pair =
      meet(pairs.query_signatures.slice(std::size_t{a} * tempo_count, tempo_count),
           pairs.signatures.slice(b.row, 1));
  unsigned next = atomicAdd(out.count.data(), count);
  for_nearest_views(pair, count, [&](unsigned view) {
    const Hypothesis hypothesis{a, b.section, view};
    PreparedJob prepared = prepare_job(first, second, hypothesis);
    prepared.job.b += 2 * b.row;
    out.jobs[next] = prepared.job;
    out.purposes[next++] = {hypothesis, b.slot, prepared.unit_strength};
  });
}

__global__ void keep_strongest_kernel(DeviceSpan<const Purpose> purposes,
                                      DeviceSpan<const std::int16_t> results,
                                      DeviceSpan<Outcome> best) {
  const std::size_t job = thread_item();
  if (job >= results.size()) return;
  const Purpose purpose = purposes[job];
  const float strength = purpose.unit_strength * static_cast<float>(results[job]);
  atomicMax(&best[purpose.slot].packed, Outcome::of(purpose.hypothesis, strength).packed);
}

}  // namespace

void scan_signatures(const Stream& stream, DeviceSpan<const Signature> query,
                     DeviceSpan<const Signature> signatures, DeviceSpan<const std::uint32_t> tracks,
                     uint2 skipped, DeviceSpan<Standing> standings) {
  const dim3 blocks(blocks_for(signatures.size(), threads), query.size() / tempo_count);
  launch(scan_kernel, {blocks, threads}, stream, query, signatures, tracks, skipped, standings);
}

void make_jobs(const Stream& stream, const SectionPairs& pairs, const Jobs& jobs) {
  const dim3 blocks(blocks_for(pairs.listed.size(), threads), pairs.sections_a);
  launch(make_jobs_kernel, {blocks, threads}, stream, pairs, jobs);
}

void keep_strongest(const Stream& stream, DeviceSpan<const Purpose> purposes,
                    DeviceSpan<const std::int16_t> results, DeviceSpan<Outcome> best) {
  launch(keep_strongest_kernel, thread_each(results.size()), stream, purposes, results, best);
}

}  // namespace coverseek::gpu
