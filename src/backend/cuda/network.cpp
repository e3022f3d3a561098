// The network of backend/network.hpp, in float16 with float32 sums.

#include <algorithm>
#include <deque>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/transfer.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/network.hpp"
#include "kernels/vectors.hpp"

namespace coverseek::gpu {
namespace {

/// The rows of zeros around a layer's output, and the room that a strided view of it reaches into.
constexpr std::size_t spare_rows = 2 + 2;

struct DeviceLayer {
  /// Its input has `channels`, which may be more than the layer takes.
  DeviceLayer(const Device& device, const Layer& layer, std::size_t channels)
      : taps(layer.taps), stride(layer.stride()), padding(layer.padding()) {
    Matrix<__half> halves(layer.outputs(), taps * channels);
    for (std::size_t output = 0; output < layer.outputs(); ++output) {
      for (std::size_t tap = 0; tap < taps; ++tap) {
        std::ranges::transform(layer.matrix[output].subspan(tap * layer.inputs(), layer.inputs()),
                               &halves[output][tap * channels],
                               [](float x) { return __float2half(x); });
      }
    }
    matrix = device.upload(halves.view(), matrix_buffer);
    bias = device.upload(layer.bias, bias_buffer);
  }

  std::size_t taps;
  std::size_t stride;
  std::size_t padding;
  DeviceBuffer<__half> matrix_buffer;
  DeviceBuffer<float> bias_buffer;
  DeviceMatrix<const __half> matrix;
  DeviceSpan<const float> bias;
};

/// The device memory that each step of a batch takes. A track has two steps at least.
std::size_t step_bytes(const Network& network) {
  std::size_t rows = network.step_beats();
  std::size_t widest = rows * beat_channels;
  for (const Layer& layer : network.layers)
    widest = std::max(widest, (rows /= layer.stride()) * layer.outputs());
  const std::size_t track_bytes =
      pitch_classes * (network.head.inputs() + key_dimensions) * sizeof(float);
  return 2 * pitch_classes * widest * sizeof(__half) + track_bytes / 2 +
         2 * (network.step_beats() * sizeof(Beat) + 4);
}

class NetworkEmbedder final : public Embedder {
 public:
  NetworkEmbedder(Device& device, const Network& network)
      : device_(device),
        budget_(device.claim(tuning::embedder_share, tuning::ample_bytes)),
        step_beats_(network.step_beats()),
        most_steps_(std::min(budget_.bytes() / grown(step_bytes(network)),
                             tuning::steps_per_multiprocessor * device.multiprocessors())),
        head_(device.upload(network.head.matrix.view(), head_buffer_)),
        ones_(device.upload(std::vector<float>(network_dimensions, 1), ones_buffer_)),
        beats_(device),
        lengths_(device),
        starts_(device),
        downloader_(device) {
    for (const Layer& layer : network.layers)
      layers_.emplace_back(device, layer, layers_.empty() ? beat_channels : layer.inputs());
    std::vector<float> negated(key_dimensions);
    std::ranges::transform(network.head.bias, negated.begin(), std::negate());
    negated_bias_ = device.upload(negated, bias_buffer_);
  }

  Matrix<float> embed(std::span<const Chroma> tracks) override {
    Matrix<float> vectors(tracks.size(), network_dimensions);
    downloader_.start(vectors.values());
    while (!tracks.empty()) {
      const NetworkBatch batch = send(tracks);
      downloader_.append(embed_batch(batch).values());
      tracks = tracks.subspan(batch.starts.size() - 1);
    }
    downloader_.finish();
    return vectors;
  }

 private:
  /// Sends as many of the first `tracks` as fit, and at least one.
  NetworkBatch send(std::span<const Chroma> tracks) {
    std::vector<std::uint32_t> starts{0};
    std::vector<std::uint8_t> lengths;
    for (const Chroma track : tracks) {
      const std::size_t whole = track.size() / step_beats_;
      if (starts.size() > 1 && lengths.size() + whole + 1 > most_steps_) break;
      lengths.insert(lengths.end(), whole, step_beats_);
      lengths.push_back(track.size() % step_beats_);
      starts.push_back(lengths.size());
    }
    const auto gather = [&](std::span<Beat> to) {
      device_.workers().for_blocks(
          starts.size() - 1, 16, [&](std::size_t first, std::size_t count) {
            for (std::size_t t = first; t < first + count; ++t) {
              std::fill(std::ranges::copy(tracks[t], to.data() + starts[t] * step_beats_).out,
                        to.data() + starts[t + 1] * step_beats_, Beat{});
            }
          });
    };
    return {static_cast<unsigned>(step_beats_),
            beats_.send(lengths.size() * step_beats_, gather).as<const std::uint16_t>(),
            lengths_.send(lengths), starts_.send(starts)};
  }

  /// One batch, from beat chroma to vectors. Nothing leaves the device.
  DeviceMatrix<float> embed_batch(const NetworkBatch& batch) {
    const Stream& stream = device_.stream();
    const std::size_t tracks = batch.starts.size() - 1;
    DeviceMatrix<__half> rows =
        next_rows(pitch_classes * batch.lengths.size() * step_beats_, beat_channels, 0);
    contrast_in_every_key(stream, batch, in_use(rows));
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (i > 0) shrink_layer(stream, batch, layers_[i - 1].bias, in_use(rows));
      rows = convolve(rows, layers_[i], i + 1);
    }
    const auto pooled = pooled_.matrix(tracks * pitch_classes, head_.columns());
    pool_layer(stream, batch, layers_.back().bias, in_use(rows), pooled);

    const auto parts = parts_.matrix(pooled.rows(), key_dimensions);
    device_.blas().row_products(pooled, head_, parts);
    subtract(stream, parts, negated_bias_);
    const DeviceMatrix<float> vectors(parts.values(), tracks, network_dimensions);
    normalize(stream, vectors, ones_, 0);
    return vectors;
  }

  /// Room for `count` rows and the spare ones. Layers take turns between two buffers.
  DeviceMatrix<__half> next_rows(std::size_t count, std::size_t channels, std::size_t turn) {
    return rows_[turn % 2].matrix(count + spare_rows, channels);
  }
  static DeviceMatrix<__half> in_use(DeviceMatrix<__half> rows) {
    return rows.slice(0, rows.rows() - 2);
  }

  /// Neighbouring windows overlap, which a matrix for cuBLAS must not. But every second or third
  /// window follows on from the last, so each such *phase* is one plain product.
  DeviceMatrix<__half> convolve(DeviceMatrix<__half> input, const DeviceLayer& layer,
                                std::size_t turn) {
    const std::size_t count = (input.rows() - spare_rows) / layer.stride;
    const DeviceMatrix<__half> output = next_rows(count, layer.matrix.rows(), turn);
    const std::size_t phases = layer.taps / layer.stride;
    for (std::size_t phase = 0; phase < phases; ++phase) {
      const std::size_t windows = divide_up(count - phase, phases);
      const auto from = input.slice(1 + phase * layer.stride - layer.padding, windows * layer.taps);
      const auto to = output.slice(1 + phase, windows * phases);
      device_.blas().row_products({from.values(), windows, layer.matrix.columns()}, layer.matrix, 1,
                                  {to.values(), windows, output.columns()});
    }
    return output;
  }

  Device& device_;
  Claim budget_;
  std::size_t step_beats_;
  std::size_t most_steps_;
  std::deque<DeviceLayer> layers_;
  DeviceBuffer<float> head_buffer_, bias_buffer_, ones_buffer_;
  DeviceMatrix<const float> head_;
  DeviceSpan<const float> ones_;
  DeviceSpan<const float> negated_bias_;
  Uploader<Beat> beats_;
  Uploader<std::uint8_t> lengths_;
  Uploader<std::uint32_t> starts_;
  DeviceBuffer<__half> rows_[2];
  DeviceBuffer<float> pooled_, parts_;
  Downloader<float> downloader_;
};

}  // namespace

std::unique_ptr<Embedder> CudaBackend::network_embedder(const Network& network) {
  return std::make_unique<NetworkEmbedder>(device_, network);
}

}  // namespace coverseek::gpu
