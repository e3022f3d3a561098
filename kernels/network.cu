#include "backend/network.hpp"
#include "chroma/silence.hpp"
#include "kernels/network.hpp"
#include "kernels/threads.cuh"

namespace coverseek::gpu {
namespace {

/// Eight adjacent channels, which one load or store moves.
struct alignas(16) Octet {
  static constexpr unsigned size = 8;
  unsigned words[size / 2];

  __device__ __forceinline__ float operator[](unsigned i) const {
    const __half2 pair = __builtin_bit_cast(__half2_raw, words[i / 2]);
    return i % 2 == 0 ? __low2float(pair) : __high2float(pair);
  }

  /// Of `value(0)` to `value(7)`.
  template <class Value>
  static __device__ __forceinline__ Octet of(Value value) {
    Octet octet;
#pragma unroll
    for (unsigned i = 0; i < size / 2; ++i) {
      const __half2_raw pair = __floats2half2_rn(value(2 * i), value(2 * i + 1));
      octet.words[i] = __builtin_bit_cast(unsigned, pair);
    }
    return octet;
  }
};

/// A NaN stays, so that an overflow shows in the vector.
__device__ __forceinline__ float activation(float sum, float bias) {
  return sum + bias < 0 ? 0 : sum + bias;
}

/// A thread for each beat.
__global__ void contrast_kernel(NetworkBatch batch, DeviceMatrix<__half> rows) {
  const std::size_t beat = thread_item();
  const std::size_t beats = batch.beats.size() / pitch_classes;
  if (beat >= beats) return;
  const Contrast own = contrast(batch.beats.slice(beat * pitch_classes, pitch_classes).data());
#pragma unroll
  for (unsigned key = 0; key < pitch_classes; ++key) {
#pragma unroll
    for (unsigned part = 0; part < beat_channels / Octet::size; ++part) {
      rows[1 + key * beats + beat].as<Octet>()[part] = Octet::of([&](unsigned i) {
        const unsigned pitch = part * Octet::size + i;
        return pitch < pitch_classes ? own.bins[(pitch + key) % pitch_classes] : 0;
      });
    }
  }
  for (unsigned part = 0; beat == 0 && part < beat_channels / Octet::size; ++part) {
    rows[0].as<Octet>()[part] = {};
    rows[rows.rows() - 1].as<Octet>()[part] = {};
  }
}

/// A thread for each octet of each row.
__global__ void shrink_layer_kernel(NetworkBatch batch, DeviceSpan<const float> bias,
                                    DeviceMatrix<__half> rows, unsigned step_rows) {
  const unsigned octets = rows.columns() / Octet::size;
  const unsigned row = static_cast<unsigned>(thread_item()) / octets;
  const unsigned part = static_cast<unsigned>(thread_item()) % octets;
  if (row >= rows.rows()) return;
  bool in_track = row > 0 && row + 1 < rows.rows();
  if (in_track) {
    const unsigned step = (row - 1) / step_rows % static_cast<unsigned>(batch.lengths.size());
    // The track must have all the beats of the step up to this row's end.
    in_track = ((row - 1) % step_rows + 1) * batch.step_beats <= batch.lengths[step] * step_rows;
  }
  Octet result{};
  if (in_track) {
    const Octet sums = rows[row].as<Octet>()[part];
    result =
        Octet::of([&](unsigned i) { return activation(sums[i], bias[part * Octet::size + i]); });
  }
  rows[row].as<Octet>()[part] = result;
}

/// A thread for each octet of each track in each key.
__global__ void pool_layer_kernel(NetworkBatch batch, DeviceSpan<const float> bias,
                                  DeviceMatrix<const __half> rows, DeviceMatrix<float> pooled) {
  const unsigned octets = rows.columns() / Octet::size;
  const unsigned item = static_cast<unsigned>(thread_item()) / octets;
  const unsigned part = static_cast<unsigned>(thread_item()) % octets;
  if (item >= pooled.rows()) return;
  const unsigned track = item / pitch_classes, key = item % pitch_classes;
  const std::size_t first = 1 + key * batch.lengths.size() + batch.starts[track];
  const unsigned steps =
      batch.starts[track + 1] - batch.starts[track] - 1;  // the last is not whole
  float biases[Octet::size], energies[Octet::size] = {};
#pragma unroll
  for (unsigned i = 0; i < Octet::size; ++i) biases[i] = bias[part * Octet::size + i];
#pragma unroll 4
  for (unsigned step = 0; step < steps; ++step) {
    const Octet sums = rows[first + step].as<const Octet>()[part];
#pragma unroll
    for (unsigned i = 0; i < Octet::size; ++i) {
      const float value = activation(sums[i], biases[i]);
      energies[i] = fmaf(value, value, energies[i]);
    }
  }
#pragma unroll
  for (unsigned i = 0; i < Octet::size; ++i)
    pooled[item][part * Octet::size + i] =
        sqrtf(energies[i] / static_cast<float>(steps) + pooling_floor);
}

}  // namespace

void contrast_in_every_key(const Stream& stream, const NetworkBatch& batch,
                           DeviceMatrix<__half> rows) {
  launch(contrast_kernel, thread_each(batch.beats.size() / pitch_classes), stream, batch, rows);
}

void shrink_layer(const Stream& stream, const NetworkBatch& batch, DeviceSpan<const float> bias,
                  DeviceMatrix<__half> rows) {
  const unsigned step_rows = (rows.rows() - 2) / pitch_classes / batch.lengths.size();
  launch(shrink_layer_kernel, thread_each(to_int(rows.values().size() / Octet::size)), stream,
         batch, bias, rows, step_rows);
}

void pool_layer(const Stream& stream, const NetworkBatch& batch, DeviceSpan<const float> bias,
                DeviceMatrix<const __half> rows, DeviceMatrix<float> pooled) {
  launch(pool_layer_kernel, thread_each(to_int(pooled.values().size() / Octet::size)), stream,
         batch, bias, rows, pooled);
}

}  // namespace coverseek::gpu
