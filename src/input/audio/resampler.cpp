#include "input/audio/resampler.hpp"

#include <algorithm>
#include <cmath>

namespace coverseek::audio {
namespace {

/// Some programs write floats at the scale of 32-bit integers. Much more would overflow a spectrum.
constexpr float loudest = 1e10;
/// An invalid sample is often one of a run of random bytes, which also decode to huge valid ones.
/// So in its frame, full scale (1) may be passed only by this factor.
constexpr float loudest_beside_invalid = 4;

template <class Sample>
bool silence_invalid(AVFrame& frame, bool planar) {
  const int channels = frame.ch_layout.nb_channels;
  const auto plane = [&](int index) {
    return std::span(reinterpret_cast<Sample*>(frame.extended_data[index]),
                     frame.nb_samples * (planar ? 1 : channels));
  };
  const int planes = planar ? channels : 1;
  int invalid = 0;
  for (int i = 0; i < planes; ++i) {
    for (const Sample sample : plane(i)) invalid += std::abs(sample) < loudest ? 0 : 1;
  }
  if (invalid == 0) return false;
  require(av_frame_make_writable(&frame), "its audio is damaged");
  for (int i = 0; i < planes; ++i) {
    std::ranges::replace_if(
        plane(i), [](Sample sample) { return !(std::abs(sample) < loudest_beside_invalid); }, 0);
  }
  return true;
}

}  // namespace

void Resampler::push(const AVFrame& frame) {
  const std::tuple format(frame.format, frame.sample_rate, frame.ch_layout.nb_channels);
  if (!context_ || format != format_) {
    flush();
    start(frame);
    format_ = format;
  }
  convert(const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples);
}

void Resampler::flush() {
  if (context_) convert(nullptr, 0);
  context_.reset();
}

void Resampler::start(const AVFrame& frame) {
  const int channels = frame.ch_layout.nb_channels;
  if (frame.sample_rate < 1000) fail("has a sample rate of only {} Hz", frame.sample_rate);
  AVChannelLayout from;
  AVChannelLayout mono;
  av_channel_layout_default(&from, channels);
  av_channel_layout_default(&mono, 1);
  SwrContext* made = nullptr;
  const char* problem = "its audio cannot be resampled";
  require(
      swr_alloc_set_opts2(&made, &mono, AV_SAMPLE_FMT_FLTP, sample_rate, &from,
                          static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr),
      problem);
  Owned<SwrContext, swr_free> context(made);
  std::vector weights(channels, 1.0 / channels);
  if (channels > 1) weights[0] *= 1.25;  // or channels of opposite phase would cancel
  require(swr_set_matrix(made, weights.data(), channels), problem);
  require(swr_init(made), problem);
  context_ = std::move(context);
}

void Resampler::convert(const std::uint8_t** input, int count) {
  buffer_.resize(require(swr_get_out_samples(context_.get(), count), "its audio is damaged") + 1);
  auto* output = reinterpret_cast<std::uint8_t*>(buffer_.data());
  const int made =
      swr_convert(context_.get(), &output, static_cast<int>(buffer_.size()), input, count);
  consume_(std::span(buffer_).first(require(made, "its audio is damaged")));
}

bool silence_invalid_samples(AVFrame& frame) {
  const auto format = static_cast<AVSampleFormat>(frame.format);
  const bool planar = av_sample_fmt_is_planar(format) != 0;
  switch (av_get_packed_sample_fmt(format)) {
    case AV_SAMPLE_FMT_FLT: return silence_invalid<float>(frame, planar);
    case AV_SAMPLE_FMT_DBL: return silence_invalid<double>(frame, planar);
    default: return false;
  }
}

}  // namespace coverseek::audio
