#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "base/workers.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

class Progress;

/// What is behind a `Runtime`.
class Context {
 public:
  explicit Context(RuntimeOptions options);

  [[nodiscard]] const RuntimeOptions& options() const { return options_; }
  [[nodiscard]] const Workers& workers() const { return workers_; }
  [[nodiscard]] Backend& cpu() const { return *cpu_; }
  /// Opens it if need be, or throws `GpuError`.
  Backend& gpu();
  /// The device that does the work now.
  [[nodiscard]] Backend& device() const { return gpu_ && !gave_up_gpu_ ? *gpu_ : *cpu_; }

  /// Announces a job of about this many multiply-adds. The GPU is opened if that would pay, and
  /// from then on it gets every job.
  void expect_work(double multiply_adds);

  /// Returns `job(device())`. If the GPU fails at it, and the user did not insist on the GPU, the
  /// job is run again on the CPU, which then keeps the work. So a job must be safe to repeat.
  auto run(const auto& job) {
    try {
      return job(device());
    } catch (const GpuError& error) {
      give_up_gpu(error);
    }
    return job(*cpu_);
  }

  /// Shows the current stage again, so that the callback can end the job. The workers' loops do
  /// this, and so must anything else that takes long, on the job's own thread.
  void allow_interruption() const;

 private:
  friend class Progress;

  void give_up_gpu(const GpuError& error);

  const Progress* outermost_ = nullptr;
  RuntimeOptions options_;
  Workers workers_;
  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> gpu_;  // outlives its failure, as the objects that it made may
  bool gave_up_gpu_ = false;
};

/// An `Embedder`, a `VectorIndex` or the like that follows the work from device to device. It is
/// made at its first use on each, and then kept.
template <class Part>
class OnDevice {
 public:
  using Make = std::function<std::unique_ptr<Part>(Backend&)>;

  OnDevice(Runtime runtime, Make make) : runtime_(std::move(runtime)), make_(std::move(make)) {}

  /// Calls one of the part's methods, as a job of `Context::run`.
  auto operator()(auto method, const auto&... arguments) {
    return runtime_.context().run([&](Backend& device) {
      if (!part_ || owner_ != &device) {
        part_.reset();
        part_ = make_(device);
        owner_ = &device;
      }
      return std::invoke(method, *part_, arguments...);
    });
  }

 private:
  Runtime runtime_;
  Make make_;
  const Backend* owner_ = nullptr;
  std::unique_ptr<Part> part_;
};

/// One stage of a job, as the user sees it. Only the outermost stage is shown. When a stage
/// inside it makes progress, the outer one is shown again, so that the callback can still end the
/// job.
class Progress {
 public:
  Progress(const Runtime& runtime, std::string_view stage, std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  void reach(std::size_t done) const;

 private:
  friend class Context;

  void show() const;

  Context& context_;
  std::string_view stage_;
  std::size_t total_;
  mutable std::size_t done_ = 0;
};

/// Calls `run` with consecutive spans of at most `size` items, and shows the progress.
template <class Range, class Run>
void for_each_batch(const Range& items, std::size_t size, const Runtime& runtime,
                    std::string_view stage, Run run) {
  const Progress progress(runtime, stage, items.size());
  for (std::size_t first = 0; first < items.size(); first += size) {
    const auto batch = std::span(items).subspan(first, std::min(size, items.size() - first));
    run(batch);
    progress.reach(first + batch.size());
  }
}

}  // namespace coverseek
