#pragma once

// The embedding network, which docs/network.md describes. The same layers hear a track in each of
// the 12 keys, so transposing the track only rotates the 12 parts of its vector.
//
//     x       = the `contrast` of each beat, transposed down by the key        beats × 12
//     x       = max(layer(x), 0), for each layer in turn                       steps × channels
//     pooled  = √(mean over the steps of x² + pooling_floor)                   channels
//     part    = head(pooled)                                                   key_dimensions
//
// The vector is the 12 parts end to end, scaled to length 1.

#include <cstddef>
#include <vector>

#include "coverseek/matrix.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

inline constexpr std::size_t key_dimensions = 32;
inline constexpr std::size_t network_dimensions = pitch_classes * key_dimensions;
inline constexpr float pooling_floor = 1e-6F;
/// The channels of every layer's output are a multiple of this.
inline constexpr std::size_t channel_group = 16;

/// A convolution over time. Step t of its output is `matrix` times the input's steps from
/// t·stride − padding on, plus `bias`. Steps outside the input are zero.
struct Layer {
  std::size_t taps = 1;  ///< 1, 3 or 4
  Matrix<float> matrix;  ///< outputs × (taps × inputs)
  std::vector<float> bias;

  [[nodiscard]] std::size_t inputs() const { return matrix.columns() / taps; }
  [[nodiscard]] std::size_t outputs() const { return matrix.rows(); }
  /// An input of n steps gives an output of n / stride, rounded down.
  [[nodiscard]] std::size_t stride() const { return taps == 4 ? 2 : 1; }
  [[nodiscard]] std::size_t padding() const { return (taps - 1) / 2; }
};

struct Network {
  std::vector<Layer> layers;
  Layer head;  ///< one tap, and `key_dimensions` outputs

  /// The beats in a step of the last layer. A track needs at least that many.
  [[nodiscard]] std::size_t step_beats() const {
    std::size_t beats = 1;
    for (const Layer& layer : layers) beats *= layer.stride();
    return beats;
  }
};

}  // namespace coverseek
