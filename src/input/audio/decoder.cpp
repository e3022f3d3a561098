#include "input/audio/decoder.hpp"

#include <fmt/format.h>

#include "coverseek/limits.hpp"
#include "input/audio/codec.hpp"
#include "input/audio/framing.hpp"
#include "input/audio/losses.hpp"

namespace coverseek::audio {
namespace {

constexpr double longest_seconds = 3600 * limits::audio_hours + 1;

void check_duration(double seconds) {
  if (seconds > longest_seconds) fail("is longer than the limit of {} hours", limits::audio_hours);
}

/// Decodes a sample of the packets, which is far faster than analysing them all, and throws if they
/// clearly come to more than the limit.
void check_duration_quickly(Container& container) {
  constexpr std::size_t stride = 61;  // a prime, so that it follows no pattern in the packets
  constexpr double margin = 1.02;
  Codec codec(container.stream());
  const Owned<AVPacket, av_packet_free> packet(allocated(av_packet_alloc()));
  double seconds = 0;
  for (std::size_t count = 1; container.read(*packet); ++count) {
    if (count % stride != 0) continue;
    codec.decode(packet.get(),
                 [&](const AVFrame& frame) { seconds += stride * seconds_of(frame); });
    check_duration(seconds / margin);
  }
}

/// Decodes the links of one file into one run of samples.
class Decoder {
 public:
  Decoder(const std::filesystem::path& path, const SampleSink& consume)
      : path_(path), extension_(path.extension()), resampler_(consume) {}

  void decode(const FileRange& link) {
    std::int64_t start = 0;
    do {
      const std::optional<std::int64_t> used = decode_start_of(link.slice(start, link.size()));
      // A later start was only a guess, from four bytes that look like a header's.
      if (!used && start == 0) losses_.add_unreadable(link.size());
      start += used.value_or(link.size());
    } while (start < link.size());
  }

  Tags finish(const NoteSink& note) {
    resampler_.flush();
    if (!tags_ || losses_.seconds() == 0)
      fail("{}", first_problem_.value_or("its audio decodes to nothing"));
    if (const std::string text = losses_.note(); !text.empty()) note(text);
    return *tags_;
  }

 private:
  /// Decodes as far as one demuxer gets. Returns the offset at which another should start, or
  /// nothing if `part` cannot be opened.
  std::optional<std::int64_t> decode_start_of(const FileRange& part) {
    std::unique_ptr<Container> container;
    std::optional<Codec> codec;
    try {
      container = open_container(part, extension_);
      codec.emplace(container->stream());
    } catch (const Error& error) {
      remember(error);
      return {};
    }
    if (static_cast<double>(container->format().duration) / AV_TIME_BASE > longest_seconds)
      check_duration_quickly(*open_container(part, extension_));
    if (!tags_) tags_ = read_tags(path_, *container);

    const auto push = [&](AVFrame& frame) { this->push(frame); };
    const Owned<AVPacket, av_packet_free> packet(allocated(av_packet_alloc()));
    while (container->read(*packet))
      losses_.add_packet(*container, *packet, codec->decode(packet.get(), push));
    codec->decode(nullptr, push);

    const FileRange& file = container->file();
    const std::int64_t unused =
        file.size() - find_restart(file, container->name(), losses_.decoded_end());
    losses_.end_part(*container, file.size() - unused);
    return part.size() - unused;
  }

  void push(AVFrame& frame) {
    try {
      if (silence_invalid_samples(frame)) losses_.add_damage();
      resampler_.push(frame);
      losses_.add_audio(seconds_of(frame));
    } catch (const Error& error) {
      remember(error);
      losses_.add_damage();
    }
    check_duration(losses_.seconds());
  }

  void remember(const Error& error) {
    if (!first_problem_) first_problem_ = error.what();
  }

  std::filesystem::path path_;
  std::string extension_;
  Resampler resampler_;
  Losses losses_;
  std::optional<Tags> tags_;
  std::optional<std::string> first_problem_;  // the reason to give if nothing decodes
};

}  // namespace

Tags decode(const std::filesystem::path& path, const SampleSink& consume, const NoteSink& note) {
  const Descriptor file = open_regular_file(path);
  Decoder decoder(path, consume);
  for (const FileRange& link : split_chain(FileRange(file))) decoder.decode(link);
  return decoder.finish(note);
}

std::string decoder_version() { return fmt::format("FFmpeg {}", av_version_info()); }

}  // namespace coverseek::audio
