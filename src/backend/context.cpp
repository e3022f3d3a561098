#include "backend/context.hpp"

#include "backend/devices.hpp"
#include "base/fail.hpp"

namespace coverseek {
namespace {

/// About what a core does while a GPU is opened and checked, which takes a second or two.
constexpr double multiply_adds_to_open_gpu = 1e11;

}  // namespace

Context::Context(RuntimeOptions options)
    : options_(std::move(options)), workers_(options_.threads), cpu_(open_cpu(workers_)) {
  if (options_.device == Device::cuda) gpu();
}

Backend& Context::gpu() {
  if (!gpu_) gpu_ = open_gpu(workers_, options_.gpu_memory);
  return *gpu_;
}

Backend& Context::backend_for(double multiply_adds) {
  if (options_.device == Device::cpu || gpu_absent_) return *cpu_;
  if (!gpu_ && multiply_adds < multiply_adds_to_open_gpu * static_cast<double>(workers_.size())) {
    return *cpu_;
  }
  try {
    return gpu();
  } catch (const NoGpu&) {
    gpu_absent_ = true;
    return *cpu_;
  }
}

Progress::Progress(const Runtime& runtime, std::string_view stage, std::size_t total)
    : context_(runtime.context()), stage_(stage), total_(total) {
  reach(0);
  if (context_.outermost_ == nullptr && total > 0) context_.outermost_ = this;
}

Progress::~Progress() {
  if (context_.outermost_ == this) context_.outermost_ = nullptr;
}

void Progress::reach(std::size_t done) const {
  done_ = done;
  (context_.outermost_ != nullptr ? context_.outermost_ : this)->show();
}

void Progress::show() const {
  if (context_.options().on_progress && total_ > 0)
    context_.options().on_progress(stage_, done_, total_);
}

Device parse_device(std::string_view name) {
  if (name == "auto") return Device::automatic;
  if (name == "cpu") return Device::cpu;
  if (name == "cuda") return Device::cuda;
  fail<UsageError>("the device is '{}', and not one of auto, cpu, cuda", name);
}

Runtime::Runtime(RuntimeOptions options)
    : context_(std::make_shared<Context>(std::move(options))) {}

std::string Runtime::device() const { return context_->backend_for(0).name(); }

void Runtime::notice(const std::string& message) const {
  if (context_->options().on_notice) context_->options().on_notice(message);
}

}  // namespace coverseek
