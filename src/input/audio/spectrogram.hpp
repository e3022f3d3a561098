#pragma once

#include <functional>
#include <span>
#include <vector>

#include "input/audio/ffmpeg.hpp"

namespace coverseek::audio {

/// Power spectra of Hann-windowed frames, as the samples stream in. Frame i is centred on sample
/// i · hop, with silence before the first sample and after the last.
class Spectrogram {
 public:
  /// Gets size / 2 + 1 powers.
  using Consumer = std::function<void(std::span<const float>)>;

  Spectrogram(std::size_t size, std::size_t hop, Consumer consume);

  void push(std::span<const float> samples);
  /// Gives the frames that reach past the end.
  void finish();

 private:
  using Aligned = std::unique_ptr<float, void (*)(void*)>;

  std::size_t hop_;
  Consumer consume_;
  std::vector<float> window_;
  std::vector<float> pending_;
  std::vector<float> powers_;
  Owned<AVTXContext, av_tx_uninit> transform_;
  av_tx_fn run_ = nullptr;
  Aligned frame_;
  Aligned spectrum_;
};

}  // namespace coverseek::audio
