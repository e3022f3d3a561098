#include "base/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/cpu_quota.hpp"
#include "base/portable.hpp"

namespace coverseek {

struct Workers::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

Workers::Workers(std::size_t threads, std::function<void()> poll)
    : size_(tbb::info::default_concurrency()), poll_(std::move(poll)) {
  static const CpuQuota quota;
  size_ = std::min(size_, quota.cores().value_or(size_));
  if (threads > 0) size_ = std::min(size_, threads);
  arena_ = std::make_unique<Arena>(static_cast<int>(size_));
}

Workers::~Workers() = default;

void Workers::for_each(std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& body) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds poll_interval{50};
  const std::thread::id caller = std::this_thread::get_id();
  Clock::time_point polled = Clock::now();
  const auto run = [&](const auto& one) {
    body(one.begin(), tbb::this_task_arena::current_thread_index());
    if (!poll_ || std::this_thread::get_id() != caller || Clock::now() - polled < poll_interval)
      return;
    poll_();
    polled = Clock::now();
  };
  arena_->execute([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, items), run, tbb::simple_partitioner());
  });
}

void Workers::for_blocks(std::size_t items, std::size_t block,
                         const std::function<void(std::size_t, std::size_t)>& body) const {
  for_each(divide_up(items, block), [&](std::size_t index, std::size_t) {
    body(index * block, std::min(block, items - index * block));
  });
}

}  // namespace coverseek
