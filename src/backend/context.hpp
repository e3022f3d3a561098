#pragma once

#include <algorithm>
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
  /// Throws `NoGpu` if there is none.
  Backend& gpu();

  /// The device for a job of about this many multiply-adds. Once open, the GPU gets every job.
  Backend& backend_for(double multiply_adds);

 private:
  friend class Progress;

  const Progress* outermost_ = nullptr;
  RuntimeOptions options_;
  Workers workers_;
  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> gpu_;
  bool gpu_absent_ = false;
};

/// One stage of a job, as the user sees it. A stage inside another only shows the outer one again,
/// which gives the callback its chance to end the job.
class Progress {
 public:
  Progress(const Runtime& runtime, std::string_view stage, std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  void reach(std::size_t done) const;

 private:
  void show() const;

  Context& context_;
  std::string_view stage_;
  std::size_t total_;
  mutable std::size_t done_ = 0;
};

/// Shows the current stage again. Anything that can take long without making progress calls this
/// several times a second, on the job's own thread, so that the callback can end the job.
inline void allow_interruption(const Runtime& runtime) { const Progress none(runtime, "", 0); }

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
