#pragma once

#include <cstddef>

#include "backend/cuda/transfer.hpp"
#include "backend/rows.hpp"

namespace coverseek::gpu {

/// Rows start on 16-byte boundaries, so that a thread loads four values at once.
inline constexpr std::size_t row_alignment = 4;

inline std::size_t row_bytes(std::size_t dimensions) {
  return round_up(dimensions, row_alignment) * sizeof(float);
}

/// Gathers `rows` into a matrix that lasts until the uploader's next use.
DeviceMatrix<float> send_rows(const Device& device, Rows rows, Uploader<float>& uploader);

/// Rows that stay on the device if they fit, and otherwise are sent each time they are needed.
class DeviceRows {
 public:
  /// A tile of rows takes at most `budget` bytes, counting the caller's own `extra_bytes` a row.
  DeviceRows(const Device& device, Rows rows, std::size_t extra_bytes, std::size_t budget);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t dimensions() const { return rows_.dimensions; }
  [[nodiscard]] bool resident() const { return resident_.rows() > 0; }
  /// The most rows that a tile should have.
  [[nodiscard]] std::size_t tile_limit() const { return tile_limit_; }

  /// The result is valid until the next call.
  DeviceMatrix<const float> tile(std::size_t first, std::size_t count);

 private:
  const Device& device_;
  Rows rows_;
  std::size_t tile_limit_;
  Uploader<float> uploader_;
  DeviceBuffer<float> buffer_;
  DeviceMatrix<float> resident_;
};

}  // namespace coverseek::gpu
