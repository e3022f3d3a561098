#pragma once

#include <chrono>
#include <mutex>

#include "binding.hpp"
#include "per_process.hpp"

namespace coverseek::python {

/// Python's `Runtime`. Its jobs run without the GIL, one at a time, and can be interrupted.
class Jobs {
 public:
  /// `progress` is a callable or None.
  explicit Jobs(std::string device = "auto", std::size_t threads = 0, std::size_t gpu_memory = 0,
                nb::object progress = nb::none());

  /// Those of the constructor.
  [[nodiscard]] nb::tuple arguments() const;

  /// Calls `job(runtime)`, which must touch no Python object, after any other thread's job.
  template <class Job>
  auto run(const Job& job) {
    Engine& own = engine();
    try {
      const nb::gil_scoped_release release;
      const Turn turn(own);
      return job(own.runtime);
    } catch (const Error&) {
      check_signals();  // Ctrl-C also ends the readers and any wait, which then looks like an error
      throw;
    }
  }

  /// Calls `release`, which frees what a job left on a device, while no other thread has a job.
  void clean_up(const std::function<void()>& release);

 private:
  using Clock = std::chrono::steady_clock;

  struct Engine {
    explicit Engine(RuntimeOptions options) : runtime(std::move(options)) {}

    Runtime runtime;
    std::recursive_timed_mutex mutex;
    bool busy = false;
  };

  class Turn {
   public:
    explicit Turn(Engine& engine);
    Turn(const Turn&) = delete;
    ~Turn() { engine_.busy = false; }

   private:
    Engine& engine_;
    std::unique_lock<std::recursive_timed_mutex> lock_;
  };

  static void check_signals();
  Engine& engine();
  void on_progress(std::string_view stage, std::size_t done, std::size_t total);

  std::string device_;
  std::size_t threads_;
  std::size_t gpu_memory_;
  nb::object progress_;
  Clock::time_point last_progress_;
  PerProcess<Engine> engine_;
};

/// The argument `runtime`. None stands for a new one.
using MaybeJobs = std::shared_ptr<Jobs>;

inline std::shared_ptr<Jobs> or_new(const MaybeJobs& jobs) {
  return jobs ? jobs : std::make_shared<Jobs>();
}

template <class Job>
auto run(const MaybeJobs& jobs, const Job& job) {
  return or_new(jobs)->run(job);
}

}  // namespace coverseek::python
