#pragma once

#include <unistd.h>

#include <memory>
#include <tuple>

namespace coverseek::python {

/// Holds what a forked child must not use, such as an open database, a GPU or a mutex that one of
/// the parent's threads has locked. The child makes its own, and never destroys the parent's.
template <class Held>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  ~PerProcess() {
    if (!is_made()) std::ignore = held_.release();
  }

  [[nodiscard]] bool is_made() const { return held_ && maker_ == getpid(); }

  /// The caller holds a lock, such as the GIL. `make` gives a `unique_ptr`, and may unlock
  /// meanwhile.
  Held& get(const auto& make) {
    if (is_made()) return *held_;
    std::unique_ptr<Held> made = make();
    if (!is_made()) {
      std::ignore = held_.release();
      held_ = std::move(made);
      maker_ = getpid();
    }
    return *held_;
  }

  void reset() {
    if (is_made()) held_.reset();
  }

 private:
  std::unique_ptr<Held> held_;
  pid_t maker_ = 0;
};

}  // namespace coverseek::python
