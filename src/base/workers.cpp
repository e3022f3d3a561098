#include "base/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <tuple>

#include "base/cpu_quota.hpp"
#include "base/portable.hpp"

namespace coverseek {

namespace {

/// The process that started oneTBB's threads, or 0.
std::atomic<pid_t> pool_owner = 0;

/// A forked child has none of its parent's threads, and oneTBB's locks stay as those left them. So
/// the child keeps away from oneTBB, and runs its loops on one thread.
bool lost_pool_in_fork() { return pool_owner != 0 && pool_owner != getpid(); }

}  // namespace

struct Workers::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

Workers::Workers(std::size_t threads, std::function<void()> poll)
    : size_(lost_pool_in_fork() ? 1 : tbb::info::default_concurrency()), poll_(std::move(poll)) {
  static const CpuQuota quota;
  size_ = std::min(size_, quota.cores().value_or(size_));
  if (threads > 0) size_ = std::min(size_, threads);
  arena_ = std::make_unique<Arena>(static_cast<int>(size_));
}

Workers::~Workers() {
  if (lost_pool_in_fork()) std::ignore = arena_.release();
}

void Workers::for_each(std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& body) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds poll_interval{50};
  const std::thread::id caller = std::this_thread::get_id();
  Clock::time_point polled = Clock::now();
  const auto run = [&](std::size_t item, std::size_t worker) {
    body(item, worker);
    if (!poll_ || std::this_thread::get_id() != caller || Clock::now() - polled < poll_interval)
      return;
    poll_();
    polled = Clock::now();
  };
  if (lost_pool_in_fork()) {
    for (std::size_t item = 0; item < items; ++item) run(item, 0);
    return;
  }
  if (pool_owner == 0) pool_owner = getpid();
  arena_->execute([&] {
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, items),
        [&](const auto& one) { run(one.begin(), tbb::this_task_arena::current_thread_index()); },
        tbb::simple_partitioner());
  });
}

void Workers::for_blocks(std::size_t items, std::size_t block,
                         const std::function<void(std::size_t, std::size_t)>& body) const {
  for_each(divide_up(items, block), [&](std::size_t index, std::size_t) {
    body(index * block, std::min(block, items - index * block));
  });
}

}  // namespace coverseek
