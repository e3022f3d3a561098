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
  Event();
  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  /// Blocks the host until the point is reached.
  void wait() const;

 private:
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

/// A queue of work for the device. Only `finish` waits for it.
class Stream {
 public:
  Stream();
  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  void finish() const;
  void record(const Event& event) const;
  /// Holds later work back until `event` is reached.
  void await(const Event& event) const;

  template <class T>
  void zero(DeviceSpan<T> values) const {
    zero_bytes(values.data(), values.size() * sizeof(T));
  }

  template <class T>
  void copy(std::type_identity_t<std::span<const T>> from, DeviceSpan<T> to) const {
    assert(from.size() == to.size());
    copy_bytes(from.data(), to.data(), to.size() * sizeof(T), cudaMemcpyHostToDevice);
  }

  template <class T>
  void copy(std::type_identity_t<DeviceSpan<const T>> from, std::span<T> to) const {
    assert(from.size() == to.size());
    copy_bytes(from.data(), to.data(), to.size() * sizeof(T), cudaMemcpyDeviceToHost);
  }

  template <class T>
  void copy(std::type_identity_t<DeviceSpan<const T>> from, DeviceSpan<T> to) const {
    assert(from.size() == to.size());
    copy_bytes(from.data(), to.data(), to.size() * sizeof(T), cudaMemcpyDeviceToDevice);
  }

 private:
  void zero_bytes(void* to, std::size_t bytes) const;
  void copy_bytes(const void* from, void* to, std::size_t bytes, cudaMemcpyKind kind) const;

  Owned<cudaStream_t, cudaStreamDestroy> stream_;
};

}  // namespace coverseek::gpu
