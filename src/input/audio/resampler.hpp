#pragma once

#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "input/audio/ffmpeg.hpp"

namespace coverseek::audio {

/// All analysis is at this rate, so a telephone and a studio master are heard alike.
inline constexpr int sample_rate = 8000;

using SampleSink = std::function<void(std::span<const float>)>;

/// Mixes the channels, and converts them to `sample_rate`. It follows a stream whose format
/// changes.
class Resampler {
 public:
  explicit Resampler(SampleSink consume) : consume_(std::move(consume)) {}

  /// Throws if the frame's format is unusable. Later frames can still be pushed.
  void push(const AVFrame& frame);
  /// Gives the samples that the filter still holds.
  void flush();

 private:
  void start(const AVFrame& frame);
  void convert(const std::uint8_t** input, int count);

  SampleSink consume_;
  std::tuple<int, int, int> format_;
  Owned<SwrContext, swr_free> context_;
  std::vector<float> buffer_;
};

/// Sets to zero the samples that are NaN, infinite or absurdly large. Returns whether there were
/// any.
bool silence_invalid_samples(AVFrame& frame);

}  // namespace coverseek::audio
