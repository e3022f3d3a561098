#pragma once

// The steps of backend/network.hpp, apart from their matrix products.
//
// A batch's tracks lie end to end. Each starts on a *step*, which is as many beats as make one row
// of the last layer, and is followed by at least one row of zeros at every layer. So a convolution
// of the whole batch pads each track by itself. The batch is there 12 times, once in each key.

#include <cuda_fp16.h>

#include <cstdint>

#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// A beat's 12 pitch classes are padded to this many, as tensor cores want aligned rows.
inline constexpr std::size_t beat_channels = 16;

struct NetworkBatch {
  unsigned step_beats = 0;
  DeviceSpan<const std::uint16_t> beats;   ///< steps × `step_beats` × 12; zero outside the tracks
  DeviceSpan<const std::uint8_t> lengths;  ///< how many of each step's beats belong to a track
  DeviceSpan<const std::uint32_t> starts;  ///< each track's first step, and then the steps' number
};

/// Writes the first layer's input: the contrast of each beat in each key, between two rows of
/// zeros.
void contrast_in_every_key(const Stream& stream, const NetworkBatch& batch,
                           DeviceMatrix<__half> rows);

/// Turns a layer's sums into the next one's input, in place: it adds the bias and shrinks what is
/// negative to zero. It also zeroes the rows between the tracks, and the first and the last.
void shrink_layer(const Stream& stream, const NetworkBatch& batch, DeviceSpan<const float> bias,
                  DeviceMatrix<__half> rows);

/// The same for the last layer, but it writes only each track's root mean square, as (tracks ×
/// keys) × channels.
void pool_layer(const Stream& stream, const NetworkBatch& batch, DeviceSpan<const float> bias,
                DeviceMatrix<const __half> rows, DeviceMatrix<float> pooled);

}  // namespace coverseek::gpu
