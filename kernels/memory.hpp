#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernels/views.hpp"

namespace coverseek::gpu {

enum class Place : std::uint8_t { device, pinned };

/// A buffer that has to grow takes at least this much, so that each slightly larger batch does not
/// allocate again.
inline std::size_t grown(std::size_t bytes) { return bytes + bytes / 8; }

/// Memory that only grows, so that a job allocates nothing after its first batches.
class Allocation {
 public:
  explicit Allocation(Place place) : memory_(nullptr, Free{place}) {}

  /// Growing waits for the device, and loses the contents.
  void* reserve(std::size_t bytes);

 private:
  struct Free {
    Place place;
    void operator()(void* memory) const;
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t bytes_ = 0;
};

/// Each call returns memory with undefined contents, and invalidates the views from earlier calls.
template <class T>
class DeviceBuffer {
 public:
  DeviceSpan<T> span(std::size_t size) {
    return DeviceSpan<T>(static_cast<T*>(allocation_.reserve(size * sizeof(T))), size);
  }

  /// The pitch is a multiple of `alignment`.
  DeviceMatrix<T> matrix(std::size_t rows, std::size_t columns, std::size_t alignment = 1) {
    return {span(rows * round_up(columns, alignment)), rows, columns};
  }

 private:
  Allocation allocation_{Place::device};
};

/// Host memory that the device copies from and to while the host does something else.
template <class T>
class PinnedBuffer {
 public:
  std::span<T> span(std::size_t size) {
    return {static_cast<T*>(allocation_.reserve(size * sizeof(T))), size};
  }

 private:
  Allocation allocation_{Place::pinned};
};

}  // namespace coverseek::gpu
