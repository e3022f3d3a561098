#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <type_traits>

#include "kernels/status.hpp"
#include "kernels/views.hpp"

namespace coverseek::gpu {

/// A point in a stream. One that was never recorded counts as reached.
class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    event_.reset(event);
  }

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  /// Blocks the host until the point is reached.
  void wait() const { check(cudaEventSynchronize(get()), "do its work"); }

 private:
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

/// A queue of work for the device. Only `finish` waits for it.
class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  void finish() const { check(cudaStreamSynchronize(get()), "do its work"); }
  void record(const Event& event) const {
    check(cudaEventRecord(event.get(), get()), "record an event");
  }
  /// Holds later work back until `event` is reached.
  void await(const Event& event) const {
    check(cudaStreamWaitEvent(get(), event.get(), 0), "wait for an event");
  }

  template <class T>
  void fill_bytes(DeviceSpan<T> values, unsigned char byte) const {
    if (values.empty()) return;
    check(cudaMemsetAsync(values.data(), byte, values.size() * sizeof(T), get()), "clear memory");
  }

  template <class T>
  void zero(DeviceSpan<T> values) const {
    fill_bytes(values, 0);
  }

  template <class T>
  void copy(std::type_identity_t<std::span<const T>> from, DeviceSpan<T> to) const {
    copy(from, to, cudaMemcpyHostToDevice);
  }

  template <class T>
  void copy(std::type_identity_t<DeviceSpan<const T>> from, std::span<T> to) const {
    copy(from, to, cudaMemcpyDeviceToHost);
  }

  template <class T>
  void copy(std::type_identity_t<DeviceSpan<const T>> from, DeviceSpan<T> to) const {
    copy(from, to, cudaMemcpyDeviceToDevice);
  }

 private:
  void copy(auto from, auto to, cudaMemcpyKind kind) const {
    assert(from.size() == to.size());
    const std::size_t bytes = to.size() * sizeof(*to.data());
    if (bytes > 0)
      check(cudaMemcpyAsync(to.data(), from.data(), bytes, kind, get()), "copy memory");
  }

  Owned<cudaStream_t, cudaStreamDestroy> stream_;
};

}  // namespace coverseek::gpu
