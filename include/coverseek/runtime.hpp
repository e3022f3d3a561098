#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace coverseek {

enum class Device : std::uint8_t {
  automatic,  ///< the GPU if the job is large enough, and the CPU if there is none or it fails
  cpu,
  cuda,  ///< an error if there is no GPU, or if it fails
};

/// From "auto", "cpu" or "cuda".
Device parse_device(std::string_view name);

struct RuntimeOptions {
  Device device = Device::automatic;
  std::size_t threads = 0;     ///< 0 for one on each core
  std::size_t gpu_memory = 0;  ///< bytes; 0 for most of what is free

  // Both are called on the thread that started the job, which ends if they throw. They must
  // not use the job's `Catalog`.
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> on_progress;
  std::function<void(const std::string& message)> on_notice;
};

class Context;

/// The threads and devices that jobs run on, one job at a time. Copies share them.
class Runtime {
 public:
  explicit Runtime(RuntimeOptions options = {});

  /// Tells the user of something that did not stop the job.
  void notice(const std::string& message) const;

  /// How many a job may use.
  [[nodiscard]] std::size_t threads() const;

  /// "cuda" once a job has taken the GPU and for as long as that works, and else "cpu".
  [[nodiscard]] std::string device() const;

  /// For the library's own use.
  [[nodiscard]] Context& context() const { return *context_; }

 private:
  std::shared_ptr<Context> context_;
};

}  // namespace coverseek
