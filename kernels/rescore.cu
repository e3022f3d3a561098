// Both kernels have a block for each query.

#include "kernels/rescore.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// A pass leaves only about k open rows for each query, so a larger block would mostly be idle. In
/// any block, only this many threads read marks, one word each at a time.
constexpr unsigned few_threads = 64;
/// Open rows are collected until there are this many, so that warps rescore with all their lanes.
constexpr unsigned queue_target = 256;
/// The longest list in shared memory: 32 KiB, which with the queue fits any GPU's 48 KiB a block.
constexpr std::size_t shared_candidates = 2048;

/// `keep_nearest_kernel` puts its list of candidates right after this, if the list fits.
struct alignas(Candidate) Shared {
  std::uint32_t queue[queue_target + few_threads * marks_per_word];
  unsigned queued;
  unsigned listed;
};

__device__ __forceinline__ std::size_t row_count(const OpenPairs& pairs) {
  return pairs.rows.rows();
}
__device__ __forceinline__ std::size_t row_count(const ScoredPairs& pairs) {
  return pairs.distances.columns();
}

__device__ __forceinline__ std::uint32_t marks_of(const OpenPairs& pairs, std::size_t word) {
  return pairs.marks.rows() > 0 ? pairs.marks[blockIdx.x][word] : ~0U;
}
__device__ __forceinline__ std::uint32_t marks_of(const ScoredPairs&, std::size_t) { return ~0U; }

/// Queues the open rows of one word of marks. Returns whether the queue reached `queue_target`.
template <class Pairs>
__device__ bool enqueue(const Pairs& pairs, std::size_t word_index) {
  const std::size_t first = word_index * marks_per_word;
  if (threadIdx.x >= few_threads || first >= row_count(pairs)) return false;
  std::uint32_t word = marks_of(pairs, word_index);
  const std::size_t left = row_count(pairs) - first;
  if (left < marks_per_word) word &= (1U << left) - 1;
  if (word == 0) return false;

  auto& shared = shared_memory<Shared>();
  unsigned at = atomicAdd(&shared.queued, static_cast<unsigned>(__popc(word)));
  for (; word != 0; word &= word - 1) {
    shared.queue[at++] = static_cast<std::uint32_t>(first) + __ffs(static_cast<int>(word)) - 1;
  }
  return at >= queue_target;
}

/// The same as `matrix[row]`, but the compiler sees its alignment and loads four values at once.
__device__ __forceinline__ const float* aligned_row(DeviceMatrix<const float> matrix,
                                                    std::size_t row) {
  assert(row < matrix.rows() && matrix.pitch() % 4 == 0);
  const auto* first = static_cast<const float*>(__builtin_assume_aligned(matrix.data(), 16));
  return first + row * (matrix.pitch() / 4) * 4;
}

__device__ __forceinline__ double open_distance(const OpenPairs& pairs, std::uint32_t row) {
  return exact_distance(pairs.metric, aligned_row(pairs.queries, blockIdx.x),
                        aligned_row(pairs.rows, row), pairs.rows.columns());
}

__device__ __forceinline__ double open_distance(const ScoredPairs& pairs, std::uint32_t row) {
  return pairs.distances[blockIdx.x][row];
}

/// Visits the query's open rows in any order. Every thread calls `visit(found, row, distance)` in
/// every round, with `found` false if it has no row, so `visit` may use barriers. The loop starts
/// and ends with a barrier.
template <class Pairs, class Visit>
__device__ __forceinline__ void for_each_open(const Pairs& pairs, Visit visit) {
  auto& shared = shared_memory<Shared>();
  const std::size_t words = divide_up(row_count(pairs), marks_per_word);
  for (std::size_t word = 0; word < words;) {
    if (threadIdx.x == 0) shared.queued = 0;
    __syncthreads();
    for (bool enough = false; !enough && word < words; word += few_threads) {
      enough = __syncthreads_or(enqueue(pairs, word + threadIdx.x) ? 1 : 0) != 0;
    }
    const unsigned queued = shared.queued;
    for (unsigned first = 0; first < queued; first += blockDim.x) {
      const bool found = first + threadIdx.x < queued;
      const std::uint32_t row = found ? shared.queue[first + threadIdx.x] : 0;
      visit(found, row, found ? open_distance(pairs, row) : 0);
    }
    __syncthreads();
  }
}

__device__ __forceinline__ bool before(const Candidate& a, const Candidate& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.tie < b.tie);
}

/// A bitonic sort, in the form where every exchange puts the lesser value first. Missing values
/// then act as infinities at the end, so any length works. Each stage ends with a barrier.
__device__ void sort(DeviceSpan<Candidate> list) {
  for (std::size_t half = 1; half < list.size(); half *= 2) {
    for (std::size_t gap = half; gap > 0; gap /= 2) {
      for (std::size_t pair = threadIdx.x;; pair += blockDim.x) {
        const std::size_t low = 2 * pair - (pair & (gap - 1));
        if (low >= list.size()) break;
        const std::size_t high = gap == half ? low ^ (2 * half - 1) : low + gap;
        if (high >= list.size()) continue;
        const Candidate a = list[low];
        const Candidate b = list[high];
        if (before(b, a)) {
          list[low] = b;
          list[high] = a;
        }
      }
      __syncthreads();
    }
  }
}

/// Rows that beat the k-th best so far (`bar`) are appended to a list. When another round could
/// overflow it, the list is sorted and cut back to k.
template <class Pairs>
__global__ void __launch_bounds__(usual_threads, 2)
    keep_nearest_kernel(Pairs pairs, Shortlists lists, std::size_t capacity) {
  auto& shared = shared_memory<Shared>();
  const DeviceSpan<Candidate> best = lists.best[blockIdx.x];
  const DeviceSpan<Candidate> list =
      lists.spill.columns() > 0
          ? lists.spill[blockIdx.x]
          : DeviceSpan<Candidate>(reinterpret_cast<Candidate*>(&shared + 1), capacity);
  const std::size_t k = best.size();

  const std::size_t kept = lists.rows_seen < k ? lists.rows_seen : k;
  for (std::size_t i = threadIdx.x; i < kept; i += blockDim.x) list[i] = best[i];
  if (threadIdx.x == 0) shared.listed = static_cast<unsigned>(kept);
  Candidate bar = kept == k ? best[k - 1] : Candidate{INFINITY, 0, 0};

  for_each_open(pairs, [&](bool found, std::uint32_t row, double distance) {
    const auto id = static_cast<std::uint32_t>(lists.rows_seen + row);
    const Candidate candidate{distance, id, lists.tie_order.empty() ? id : lists.tie_order[row]};
    bool crowded = false;
    if (found && before(candidate, bar)) {
      const std::size_t at = atomicAdd(&shared.listed, 1U);
      list[at] = candidate;
      crowded = at + blockDim.x >= capacity;
    }
    if (__syncthreads_or(crowded ? 1 : 0) == 0) return;
    sort(list.slice(0, shared.listed));
    bar = list[k - 1];
    if (threadIdx.x == 0) shared.listed = static_cast<unsigned>(k);
    __syncthreads();
  });

  const std::size_t listed = shared.listed;
  if (listed >= k) {
    sort(list.slice(0, listed));
    if (threadIdx.x == 0) {
      lists.limits[blockIdx.x] = filter_distance(pairs.metric, list[k - 1].distance);
    }
  }
  for (std::size_t i = threadIdx.x; i < listed && i < k; i += blockDim.x) best[i] = list[i];
}

template <class Pairs>
__global__ void __launch_bounds__(few_threads, 8) count_open_kernel(Pairs pairs, Tally tally) {
  const std::size_t first = tally.starts[blockIdx.x];
  const auto radii = tally.radii.slice(first, tally.starts[blockIdx.x + 1] - first);
  if (radii.empty()) return;
  for_each_open(pairs, [&](bool found, std::uint32_t /*row*/, double distance) {
    const std::size_t radius = found ? lower_bound(radii, distance) : radii.size();
    if (radius < radii.size()) atomicAdd(&tally.counts[first + radius].rescored, 1U);
  });
}

/// The k best, as many again, and room for one more round.
std::size_t list_capacity(std::size_t k) { return 2 * k + usual_threads; }

template <class Pairs>
void launch_keep_nearest(const Stream& stream, const Pairs& pairs, const Shortlists& lists) {
  const std::size_t capacity = list_capacity(lists.best.columns());
  const unsigned blocks = blocks_for(lists.best.rows(), 1);
  const Grid grid = lists.spill.columns() > 0
                        ? Grid{blocks, usual_threads, sizeof(Shared)}
                        : Grid{blocks, few_threads, sizeof(Shared) + capacity * sizeof(Candidate)};
  launch(keep_nearest_kernel<Pairs>, grid, stream, pairs, lists, capacity);
}

template <class Pairs>
void launch_count_open(const Stream& stream, const Pairs& pairs, const Tally& tally) {
  const Grid grid{blocks_for(tally.starts.size() - 1, 1), few_threads, sizeof(Shared)};
  launch(count_open_kernel<Pairs>, grid, stream, pairs, tally);
}

}  // namespace

std::size_t spill_size(std::size_t k) {
  return list_capacity(k) > shared_candidates ? list_capacity(k) : 0;
}

void keep_nearest(const Stream& stream, const OpenPairs& pairs, const Shortlists& lists) {
  launch_keep_nearest(stream, pairs, lists);
}

void keep_nearest(const Stream& stream, const ScoredPairs& pairs, const Shortlists& lists) {
  launch_keep_nearest(stream, pairs, lists);
}

void count_open(const Stream& stream, const OpenPairs& pairs, const Tally& tally) {
  launch_count_open(stream, pairs, tally);
}

void count_open(const Stream& stream, const ScoredPairs& pairs, const Tally& tally) {
  launch_count_open(stream, pairs, tally);
}

}  // namespace coverseek::gpu
