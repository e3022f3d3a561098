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

/// The part of the memory budget that one object tiles its work in, for as long as it lives.
class Claim {
 public:
  Claim(std::size_t& claimed, std::size_t bytes) : claimed_(claimed), bytes_(bytes) {
    claimed_ += bytes_;
  }
  Claim(const Claim&) = delete;
  ~Claim() { claimed_ -= bytes_; }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t& claimed_;
  std::size_t bytes_;
};

/// The first visible GPU. All work is queued on `stream()`, so it runs in the order of the source;
/// only an `Uploader` uses the other stream.
class Device {
 public:
  /// Throws if there is no usable GPU. `memory` is the budget, or 0 for most of what is free.
  Device(const Workers& workers, std::size_t memory);

  [[nodiscard]] std::string description() const;
  [[nodiscard]] std::size_t multiprocessors() const { return properties_.multiProcessorCount; }
  /// Sets aside this share of the budget that nothing else has claimed, but at most `most` bytes.
  [[nodiscard]] Claim claim(double share, std::size_t most = SIZE_MAX);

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
  std::size_t budget_ = 0;
  std::size_t claimed_ = 0;
  cudaDeviceProp properties_;
  Stream stream_;
  Stream upload_stream_;
  std::optional<Blas> blas_;
};

}  // namespace coverseek::gpu
