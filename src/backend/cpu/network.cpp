// The network of backend/network.hpp. A layer is one int16 product over overlapping rows. Each
// worker embeds one whole track at a time, so a vector's bits do not depend on its batch.

#include <cmath>
#include <numeric>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/multiply.hpp"
#include "chroma/silence.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/network.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

/// Turns the first `steps` rows of sums into activations: it multiplies each by its channel's
/// scale, adds the bias, and puts a floor of zero under it. Returns the largest.
float activate(Grid<float>& sums, std::size_t steps, const float* scales, float input_unit,
               const float* biases) {
  auto largest = hn::Zero(floats);
  for (std::size_t c = 0; c < sums.columns(); c += lanes) {
    const auto scale = hn::Mul(hn::Load(floats, scales + c), hn::Set(floats, input_unit));
    const auto bias = hn::Load(floats, biases + c);
    float* value = sums[0] + c;
    for (std::size_t t = 0, stride = sums.stride(); t < steps; ++t, value += stride) {
      const auto active = hn::ZeroIfNegative(hn::MulAdd(hn::Load(floats, value), scale, bias));
      hn::Store(active, floats, value);
      largest = hn::Max(largest, active);
    }
  }
  return hn::GetLane(hn::MaxOfLanes(floats, largest));
}

/// Rounds `factor` times the first `steps` rows, and writes them with no gaps between.
void round_rows(const Grid<float>& rows, std::size_t steps, float factor, std::int16_t* out) {
  const hn::Rebind<std::int16_t, decltype(floats)> narrow;
  const std::size_t columns = rows.columns();
  for (std::size_t t = 0; t < steps; ++t) {
    const float* row = rows[t];
    for (std::size_t c = 0; c < columns; c += lanes, out += lanes) {
      const auto scaled = hn::Mul(hn::Load(floats, row + c), hn::Set(floats, factor));
      hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(scaled)), narrow, out);
    }
  }
}

void root_mean_square(const Grid<float>& rows, std::size_t steps, float* pooled) {
  const std::size_t columns = rows.columns();
  std::fill_n(pooled, columns, 0.0F);
  for (std::size_t t = 0; t < steps; ++t) {
    const float* row = rows[t];
    for (std::size_t c = 0; c < columns; c += lanes) {
      const auto value = hn::Load(floats, row + c);
      hn::Store(hn::MulAdd(value, value, hn::Load(floats, pooled + c)), floats, pooled + c);
    }
  }
  for (std::size_t c = 0; c < columns; ++c)
    pooled[c] = std::sqrt(pooled[c] / static_cast<float>(steps) + pooling_floor);
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {
namespace {

HWY_EXPORT(activate);
HWY_EXPORT(round_rows);
HWY_EXPORT(root_mean_square);

/// A layer's input is scaled so that its largest magnitude becomes this.
constexpr float largest_input = 8191;

/// A layer in int16. Each channel's weights are as large as they can be without overflowing a sum.
struct IntegerLayer {
  explicit IntegerLayer(const Layer& layer)
      : inputs(layer.inputs()),
        stride(layer.stride()),
        padding(layer.padding()),
        weights(layer.outputs(), layer.matrix.columns()),
        scales(1, layer.outputs()),
        biases(padded(layer.bias)) {
    std::vector<std::int16_t> rounded(layer.matrix.columns());
    const float most_total = 0x1p31F / (largest_input + 2) - static_cast<float>(rounded.size());
    for (std::size_t channel = 0; channel < layer.outputs(); ++channel) {
      float total = 0;
      float largest = 1e-20F;
      for (const float weight : layer.matrix[channel]) {
        total += std::abs(weight);
        largest = std::max(largest, std::abs(weight));
      }
      const float unit = scales[0][channel] = std::max(total / most_total, largest / int16_unit);
      std::ranges::transform(layer.matrix[channel], rounded.begin(), [&](float weight) {
        return static_cast<std::int16_t>(weight / unit + std::copysign(0.5F, weight));
      });
      weights.set(channel, rounded.data());
    }
  }

  std::size_t inputs;
  std::size_t stride;
  std::size_t padding;
  Panels<std::int16_t> weights;
  Grid<float> scales;  // of each channel's weights
  Grid<float> biases;
};

/// A layer's input in int16, with a step of zeros before it and several after.
class PaddedInput {
 public:
  /// Returns where the first step goes.
  std::int16_t* reshape(std::size_t steps, std::size_t channels) {
    constexpr std::size_t after = 2 * tile_rows + 1;  // the product is rounded up to whole tiles
    values_.reshape(1, (1 + steps + after) * channels);
    std::int16_t* first = std::fill_n(values_[0], channels, 0);
    std::fill_n(first + steps * channels, after * channels, 0);
    return first;
  }

  [[nodiscard]] LeftRows<std::int16_t> windows(const IntegerLayer& layer) const {
    return {values_[0] + (1 - layer.padding) * layer.inputs, layer.stride * layer.inputs};
  }

 private:
  Grid<std::int16_t> values_;
};

class NetworkEmbedder final : public Embedder {
 public:
  NetworkEmbedder(const Network& network, const Workers& workers)
      : workers_(workers),
        layers_(network.layers.begin(), network.layers.end()),
        head_(key_dimensions, network.head.inputs()),
        head_bias_(network.head.bias),
        scratch_(workers.size()) {
    for (std::size_t i = 0; i < key_dimensions; ++i) head_.set(i, network.head.matrix[i].data());
  }

  Matrix<float> embed(std::span<const Chroma> tracks) override {
    Matrix<float> vectors(tracks.size(), network_dimensions);
    workers_.for_each(tracks.size(), [&](std::size_t track, std::size_t worker) {
      embed_track(tracks[track], scratch_[worker], vectors[track]);
    });
    return vectors;
  }

 private:
  struct Scratch {
    /// Each beat's contrast twice in a row, so that any transposition of it is contiguous.
    std::vector<std::array<std::int16_t, 2 * pitch_classes>> beats;
    PaddedInput input;
    Grid<float> activations;  // steps × channels
    Grid<float> pooled;       // keys × channels
    Grid<float> parts;        // keys × `key_dimensions`
  };

  void embed_track(Chroma chroma, Scratch& scratch, std::span<float> vector) const {
    scratch.beats.resize(chroma.size());
    for (std::size_t n = 0; n < chroma.size(); ++n) {
      const Contrast beat = contrast(chroma[n].data());
      for (std::size_t p = 0; p < pitch_classes; ++p) {
        scratch.beats[n][p] = scratch.beats[n][pitch_classes + p] = static_cast<std::int16_t>(
            largest_input * beat.bins[p] + std::copysign(0.5F, beat.bins[p]));
      }
    }
    scratch.pooled.reshape(pitch_classes, layers_.back().scales.columns());
    for (std::size_t key = 0; key < pitch_classes; ++key) pool_key(key, scratch);

    scratch.parts.reshape(pitch_classes, key_dimensions);
    multiply(scratch.pooled, head_, 0, scratch.parts);
    for (std::size_t i = 0; i < vector.size(); ++i)
      vector[i] =
          scratch.parts[i / key_dimensions][i % key_dimensions] + head_bias_[i % key_dimensions];
    const float length =
        std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
    for (float& value : vector) value = length == 0 ? 0 : value / length;
  }

  /// Runs the layers on the track in one key.
  void pool_key(std::size_t key, Scratch& scratch) const {
    Grid<float>& activations = scratch.activations;
    std::size_t steps = scratch.beats.size();
    for (std::int16_t* next = scratch.input.reshape(steps, pitch_classes);
         const auto& beat : scratch.beats)
      next = std::copy_n(&beat[key], pitch_classes, next);

    float largest = 1;  // of the layer's input
    for (const IntegerLayer& layer : layers_) {
      if (&layer != layers_.data()) {
        HWY_DYNAMIC_DISPATCH(round_rows)(activations, steps, largest_input / largest,
                                         scratch.input.reshape(steps, layer.inputs));
      }
      steps /= layer.stride;
      activations.reshape(round_up(steps, tile_rows), layer.scales.columns());
      multiply(scratch.input.windows(layer), layer.weights, 0, activations);
      largest = std::max(HWY_DYNAMIC_DISPATCH(activate)(activations, steps, layer.scales[0],
                                                        largest / largest_input, layer.biases[0]),
                         1e-20F);
    }
    HWY_DYNAMIC_DISPATCH(root_mean_square)(activations, steps, scratch.pooled[key]);
  }

  const Workers& workers_;
  std::vector<IntegerLayer> layers_;
  Panels<float> head_;
  std::vector<float> head_bias_;
  std::vector<Scratch> scratch_;  // for each worker
};

}  // namespace

std::unique_ptr<Embedder> CpuBackend::network_embedder(const Network& network) {
  return std::make_unique<NetworkEmbedder>(network, workers);
}

}  // namespace coverseek::cpu
#endif
