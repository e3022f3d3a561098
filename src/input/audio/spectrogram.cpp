#include "input/audio/spectrogram.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace coverseek::audio {
namespace {

float* aligned_floats(std::size_t count) {
  return static_cast<float*>(allocated(av_calloc(count, sizeof(float))));
}

}  // namespace

Spectrogram::Spectrogram(std::size_t size, std::size_t hop, Consumer consume)
    : hop_(hop),
      consume_(std::move(consume)),
      window_(size),
      pending_(size / 2),
      powers_(size / 2 + 1),
      frame_(aligned_floats(size + 2), av_free),
      spectrum_(aligned_floats(size + 2), av_free) {
  for (std::size_t i = 0; i < size; ++i) {
    window_[i] = static_cast<float>(std::pow(
        std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(size)), 2));
  }
  AVTXContext* transform = nullptr;
  const float scale = 1;
  require(av_tx_init(&transform, &run_, AV_TX_FLOAT_RDFT, 0, static_cast<int>(size), &scale, 0),
          "FFmpeg has no Fourier transform");
  transform_.reset(transform);
}

void Spectrogram::push(std::span<const float> samples) {
  pending_.insert(pending_.end(), samples.begin(), samples.end());
  std::size_t start = 0;
  for (; start + window_.size() <= pending_.size(); start += hop_) {
    std::ranges::transform(window_, std::span(pending_).subspan(start, window_.size()),
                           frame_.get(), std::multiplies());
    run_(transform_.get(), spectrum_.get(), frame_.get(), sizeof(float));
    const float* bins = spectrum_.get();
    for (std::size_t i = 0; i < powers_.size(); ++i)
      powers_[i] = bins[2 * i] * bins[2 * i] + bins[2 * i + 1] * bins[2 * i + 1];
    consume_(powers_);
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(start));
}

void Spectrogram::finish() { push(std::vector<float>(window_.size() / 2)); }

}  // namespace coverseek::audio
