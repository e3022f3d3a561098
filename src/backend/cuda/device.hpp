#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "backend/cuda/blas.hpp"
#include "base/workers.hpp"
#include "coverseek/matrix.hpp"
#include "kernels/memory.hpp"
#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// The first visible GPU. All work is queued on `stream()`, so it runs in the order of the source;
/// only an `Uploader` uses the other stream.
class Device {
 public:
  /// Throws if there is no usable GPU. `memory` is the budget, or 0 for most of what is free.
  Device(const Workers& workers, std::size_t memory);

  [[nodiscard]] std::string description() const;
  [[nodiscard]] std::size_t multiprocessors() const { return properties_.multiProcessorCount; }
  /// The bytes that a job which starts now may take for its tiles.
  [[nodiscard]] std::size_t budget() const;

  [[nodiscard]] const Workers& workers() const { return workers_; }
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] const Stream& upload_stream() const { return upload_stream_; }
  /// Started at first use: a search does without it.
  const Blas& blas();

  // These copies wait until they are done. Batches use those of transfer.hpp instead.

  template <class T>
  DeviceSpan<T> upload(std::type_identity_t<std::span<const T>> from, DeviceBuffer<T>& to) const {
    const DeviceSpan<T> values = to.span(from.size());
    stream_.copy(from, values);
    stream_.finish();
    return values;
  }

  template <class T>
  DeviceMatrix<T> upload(std::type_identity_t<MatrixView<const T>> from,
                         DeviceBuffer<T>& to) const {
    return {upload(from.values(), to), from.rows(), from.columns()};
  }

  template <class T>
  void download(std::type_identity_t<DeviceSpan<const T>> from, std::span<T> to) const {
    stream_.copy(from, to);
    stream_.finish();
  }

 private:
  const Workers& workers_;
  std::size_t memory_;
  cudaDeviceProp properties_;
  Stream stream_;
  Stream upload_stream_;
  std::optional<Blas> blas_;
};

}  // namespace coverseek::gpu
