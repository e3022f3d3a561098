#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace coverseek {

/// The threads that a job may use.
class Workers {
 public:
  /// 0 threads means one for each core that the affinity mask and a container's CPU quota allow.
  /// That is also the most.
  ///
  /// While a loop runs, the thread that started it calls `poll` between items, about twenty times a
  /// second. That can end a long loop by throwing.
  explicit Workers(std::size_t threads = 0, std::function<void()> poll = {});
  ~Workers();

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `body(item, worker)` for each item below `items`, in any order. No two calls that run at
  /// once get the same `worker`, which is below `size()`. The first exception ends the loop.
  void for_each(std::size_t items, const std::function<void(std::size_t, std::size_t)>& body) const;

  /// Calls `body(first, count)` for consecutive blocks of at most `block` items.
  void for_blocks(std::size_t items, std::size_t block,
                  const std::function<void(std::size_t, std::size_t)>& body) const;

 private:
  struct Arena;
  std::size_t size_;
  std::function<void()> poll_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace coverseek
