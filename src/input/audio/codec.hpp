#pragma once

#include "input/audio/ffmpeg.hpp"

namespace coverseek::audio {

/// FFmpeg's decoder for one stream: packets in, frames of samples out.
class Codec {
 public:
  explicit Codec(const AVStream& stream)
      : context_(open(stream)), frame_(allocated(av_frame_alloc())) {}

  /// Calls `consume(AVFrame&)` for each frame. Returns false if the packet is damaged. A null
  /// packet, at the end, gives the frames that the decoder still holds.
  bool decode(const AVPacket* packet, auto consume) {
    if (packet != nullptr && packet->size == 0) return true;  // FFmpeg would take it for the end
    int status = avcodec_send_packet(context_.get(), packet);
    while (status >= 0 && (status = avcodec_receive_frame(context_.get(), frame_.get())) >= 0)
      consume(*frame_);
    return status == AVERROR(EAGAIN);
  }

 private:
  using Context = Owned<AVCodecContext, avcodec_free_context>;

  static Context open(const AVStream& stream) {
    const AVCodecID id = stream.codecpar->codec_id;
    const AVCodec* codec = avcodec_find_decoder(id);
    if (codec == nullptr) fail("FFmpeg has no decoder for its audio ({})", avcodec_get_name(id));
    Context context(allocated(avcodec_alloc_context3(codec)));
    require(avcodec_parameters_to_context(context.get(), stream.codecpar), "its audio is damaged");
    context->pkt_timebase = stream.time_base;
    require(avcodec_open2(context.get(), codec, nullptr), "its audio cannot be decoded");
    return context;
  }

  Context context_;
  Owned<AVFrame, av_frame_free> frame_;
};

inline double seconds_of(const AVFrame& frame) {
  return frame.sample_rate > 0 ? static_cast<double>(frame.nb_samples) / frame.sample_rate : 0;
}

}  // namespace coverseek::audio
