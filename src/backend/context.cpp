#include "backend/context.hpp"

#include "backend/devices.hpp"
#include "base/fail.hpp"

namespace coverseek {
namespace {

/// About what a core does while a GPU is opened and checked, which takes a second or two.
constexpr double multiply_adds_to_open_gpu = 1e11;

}  // namespace

Context::Context(RuntimeOptions options)
    : options_(std::move(options)),
      workers_(options_.threads, [this] { allow_interruption(); }),
      cpu_(open_cpu(workers_)) {
  if (options_.device == Device::cuda) gpu();
}

Backend& Context::gpu() {
  if (!gpu_) gpu_ = open_gpu(workers_, options_.gpu_memory);
  return *gpu_;
}

void Context::expect_work(double multiply_adds) {
  if (options_.device == Device::cpu || gave_up_gpu_) return;
  if (multiply_adds < multiply_adds_to_open_gpu * static_cast<double>(workers_.size())) return;
  try {
    gpu();
  } catch (const NoGpu&) {
    gave_up_gpu_ = true;  // as on most machines, so it needs no note
  } catch (const GpuError& error) {
    give_up_gpu(error);
  }
}

void Context::allow_interruption() const {
  if (outermost_ != nullptr) outermost_->show();
}

void Context::give_up_gpu(const GpuError& error) {
  if (options_.device == Device::cuda) throw error;
  if (!std::exchange(gave_up_gpu_, true) && options_.on_notice)
    options_.on_notice(fmt::format("{}; the CPU does the work", error.what()));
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
  context_.outermost_ != nullptr ? context_.allow_interruption() : show();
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

std::size_t Runtime::threads() const { return context_->workers().size(); }

std::string Runtime::device() const { return context_->device().name(); }

void Runtime::notice(const std::string& message) const {
  if (context_->options().on_notice) context_->options().on_notice(message);
}

}  // namespace coverseek
