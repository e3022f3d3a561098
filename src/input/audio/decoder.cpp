#include "input/audio/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "coverseek/limits.hpp"
#include "input/audio/container.hpp"

namespace coverseek::audio {
namespace {

/// Players pass over a few bad packets, and a stated duration can be a little off. A file that
/// lacks more than this share of itself is refused.
constexpr double most_lost = 0.1;

/// Some programs write floats at the scale of 32-bit integers. Much more would overflow a spectrum.
constexpr float loudest = 1e10;

void check_duration(double seconds) {
  if (seconds > 3600 * limits::audio_hours + 1)
    fail("is longer than the limit of {} hours", limits::audio_hours);
}

/// Mixes the channels, and converts them to `sample_rate`. It follows a stream whose format
/// changes.
class Resampler {
 public:
  explicit Resampler(const std::function<void(std::span<const float>)>& consume)
      : consume_(consume) {}

  void push(const AVFrame& frame) {
    const std::tuple format(frame.format, frame.sample_rate, frame.ch_layout.nb_channels);
    if (format != format_) {
      flush();
      start(frame);
      format_ = format;
    }
    convert(const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples);
  }

  void flush() {
    if (context_) convert(nullptr, 0);
  }

  [[nodiscard]] double seconds() const { return static_cast<double>(samples_) / sample_rate; }

 private:
  void start(const AVFrame& frame) {
    const int channels = frame.ch_layout.nb_channels;
    if (frame.sample_rate < 1000) fail("has a sample rate of only {} Hz", frame.sample_rate);
    AVChannelLayout from;
    AVChannelLayout mono;
    av_channel_layout_default(&from, channels);
    av_channel_layout_default(&mono, 1);
    SwrContext* context = nullptr;
    const char* problem = "its audio cannot be resampled";
    require(swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLTP, sample_rate, &from,
                                static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0,
                                nullptr),
            problem);
    context_.reset(context);
    std::vector weights(channels, 1.0 / channels);
    if (channels > 1) weights[0] *= 1.25;  // or channels of opposite phase would cancel
    require(swr_set_matrix(context, weights.data(), channels), problem);
    require(swr_init(context), problem);
  }

  void convert(const std::uint8_t** input, int count) {
    buffer_.resize(require(swr_get_out_samples(context_.get(), count), "its audio is damaged") + 1);
    auto* output = reinterpret_cast<std::uint8_t*>(buffer_.data());
    const int made =
        swr_convert(context_.get(), &output, static_cast<int>(buffer_.size()), input, count);
    const auto samples = std::span(buffer_).first(require(made, "its audio is damaged"));
    if (!std::ranges::all_of(samples, [](float sample) { return std::abs(sample) < loudest; })) {
      fail("has samples that are not finite, or far past full scale, at {:.1f} s", seconds());
    }
    samples_ += samples.size();
    check_duration(seconds());
    consume_(samples);
  }

  const std::function<void(std::span<const float>)>& consume_;
  std::tuple<int, int, int> format_;
  Owned<SwrContext, swr_free> context_;
  std::vector<float> buffer_;
  std::size_t samples_ = 0;
};

Owned<AVCodecContext, avcodec_free_context> open_codec(const AVStream& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  if (codec == nullptr)
    fail("FFmpeg has no decoder for its audio ({})", avcodec_get_name(stream.codecpar->codec_id));
  Owned<AVCodecContext, avcodec_free_context> context(allocated(avcodec_alloc_context3(codec)));
  require(avcodec_parameters_to_context(context.get(), stream.codecpar), "its audio is damaged");
  context->pkt_timebase = stream.time_base;
  require(avcodec_open2(context.get(), codec, nullptr), "its audio cannot be decoded");
  return context;
}

}  // namespace

Tags decode(const std::filesystem::path& path,
            const std::function<void(std::span<const float>)>& consume) {
  Container container(path);
  Tags tags{container.tag("title"), container.tag("artist")};
  const double stated = container.stated_duration().value_or(0);
  check_duration(stated);

  const auto codec = open_codec(container.stream());
  const Owned<AVPacket, av_packet_free> packet(allocated(av_packet_alloc()));
  const Owned<AVFrame, av_frame_free> frame(allocated(av_frame_alloc()));
  Resampler resampler(consume);
  const auto decodes = [&](const AVPacket* input) {
    int status = avcodec_send_packet(codec.get(), input);
    while (status >= 0 && (status = avcodec_receive_frame(codec.get(), frame.get())) >= 0)
      resampler.push(*frame);
    return status == AVERROR(EAGAIN);
  };
  double packets = 0;
  double lost = 0;
  for (; container.read(*packet); ++packets) lost += decodes(packet.get()) ? 0 : 1;
  decodes(nullptr);
  resampler.flush();

  if (resampler.seconds() == 0) fail("its audio decodes to nothing");
  if (lost > most_lost * packets + 1)
    fail("its audio is damaged: {} of {} packets cannot be decoded", lost, packets);
  if (resampler.seconds() < (1 - most_lost) * stated - 0.5) {
    fail("the file is truncated: it has {:.0f} of its {:.0f} seconds", resampler.seconds(), stated);
  }
  return tags;
}

std::string decoder_version() { return fmt::format("FFmpeg {}", av_version_info()); }

}  // namespace coverseek::audio
