#include "input/audio/container.hpp"

#include <cerrno>
#include <span>

#include "input/audio/framing.hpp"

namespace coverseek::audio {
namespace {

constexpr int buffer_bytes = 1 << 16;
/// A demuxer that fails this many times in a row, and gets no further in the file, is stuck.
constexpr int most_retries = 1000;

}  // namespace

Container::Container(const FileRange& file, const std::string& extension, Access access)
    : file_(file) {
  av_log_set_level(AV_LOG_QUIET);
  auto* buffer = static_cast<unsigned char*>(allocated(av_malloc(buffer_bytes)));
  input_.reset(allocated(
      avio_alloc_context(buffer, buffer_bytes, 0, this, read_bytes, nullptr, seek_bytes)));
  if (access == Access::sequential) input_->seekable = 0;

  // FFmpeg gets the bytes and the extension, but neither the name, which it would take for a URL,
  // nor any way to open what a playlist names.
  AVFormatContext* format = allocated(avformat_alloc_context());
  format->pb = input_.get();
  format->protocol_whitelist = allocated(av_strdup("none"));
  format->io_open = [](auto...) { return AVERROR(EPERM); };
  require(avformat_open_input(&format, ("input" + extension).c_str(), nullptr, nullptr),
          "is not audio that can be decoded, or is truncated");
  format_.reset(format);
  packets_end_ = avio_tell(input_.get());

  for (AVStream* stream : std::span(format->streams, format->nb_streams)) {
    // A stream of no stated type may yet turn out to be audio.
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) stream->discard = AVDISCARD_ALL;
  }
  require(avformat_find_stream_info(format, nullptr), "is not audio that can be decoded");
  const int index = av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  if (index < 0) fail("has no audio");
  stream_ = format->streams[index];
}

void Container::free_input(AVIOContext** input) {
  av_freep(static_cast<void*>(&(*input)->buffer));
  avio_context_free(input);
}

int Container::read_bytes(void* self, std::uint8_t* buffer, int size) {
  auto& container = *static_cast<Container*>(self);
  const ssize_t count = container.file_.read(container.offset_, buffer, size);
  if (count <= 0) return count == 0 ? AVERROR_EOF : AVERROR(errno);
  container.offset_ += count;
  return static_cast<int>(count);
}

std::int64_t Container::seek_bytes(void* self, std::int64_t offset, int whence) {
  auto& container = *static_cast<Container*>(self);
  if ((whence & AVSEEK_SIZE) != 0) return container.file_.size();
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  return container.offset_ = offset;
}

bool Container::is_one_of(std::initializer_list<std::string_view> names) const {
  return std::ranges::count(names, name()) > 0;
}

std::optional<double> Container::stated_duration() const {
  if (format_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM) return {};
  if (name() == "ogg") return {};  // it has only timestamps, which can start anywhere
  // The whole file's duration may be that of a longer video, and ASF gives it to every stream.
  const bool alone = format_->nb_streams == 1;
  if (!alone && (name() == "asf" || stream_->duration <= 0)) return {};
  const double tick = av_q2d(stream_->time_base);
  const double seconds = stream_->duration > 0
                             ? static_cast<double>(stream_->duration) * tick
                             : static_cast<double>(format_->duration) / AV_TIME_BASE;
  if (seconds <= 0) return {};
  // Some formats state the last timestamp, which is too much if the first is not zero.
  return seconds - static_cast<double>(std::max<std::int64_t>(stream_->start_time, 0)) * tick;
}

bool Container::read(AVPacket& packet) {
  if (!past_stated_end_ && !demux(packet)) {
    if (!has_unstated_samples()) return false;
    past_stated_end_ = true;
  }
  if (past_stated_end_ && !read_unstated_samples(packet)) return false;
  if (follows_junk(packet)) packet.flags |= AV_PKT_FLAG_CORRUPT;
  if (packet.pos >= 0) packets_end_ = packet.pos + packet.size;
  return true;
}

/// After most errors a demuxer can go on: the next call looks further for a packet.
bool Container::demux(AVPacket& packet) {
  bool damaged = false;
  std::int64_t furthest = 0;
  for (int retries = 0; retries < most_retries;) {
    av_packet_unref(&packet);
    const int status = av_read_frame(format_.get(), &packet);
    if (status >= 0) {
      if (packet.stream_index != stream_->index) continue;
      if (damaged) packet.flags |= AV_PKT_FLAG_CORRUPT;
      return true;
    }
    require(input_->error, "cannot be read");
    // WavPack's demuxer does not look for the next block. `find_restart` does.
    if (status == AVERROR_EOF || name() == "wv") break;
    damaged = true;
    const std::int64_t place = std::min(avio_tell(input_.get()), file_.size());
    retries = place > furthest ? 0 : retries + 1;
    furthest = std::max(furthest, place);
  }
  return false;
}

/// These formats are bare frames, with no timestamps. FFmpeg skips junk between them in silence.
bool Container::follows_junk(const AVPacket& packet) const {
  constexpr std::int64_t largest_frame = 8192;
  return packet.pos + packet.size - packets_end_ > largest_frame &&
         is_one_of({"mp3", "aac", "ac3", "eac3"});
}

/// These formats keep their samples in one block, and FFmpeg stops at its stated size. A recorder
/// that was interrupted, or that passed 4 GiB, leaves that size too small.
bool Container::has_unstated_samples() const {
  const AVCodecParameters& codec = *stream_->codecpar;
  const std::int64_t one_second = codec.bit_rate / 8;
  return is_one_of({"wav", "w64", "aiff", "au", "caf"}) && codec.block_align > 0 &&
         av_get_bits_per_sample(codec.codec_id) > 0 && file_.size() - packets_end_ > one_second &&
         !is_trailer(file_, packets_end_);
}

bool Container::read_unstated_samples(AVPacket& packet) {
  const int block = stream_->codecpar->block_align;
  av_packet_unref(&packet);
  return avio_seek(input_.get(), packets_end_, SEEK_SET) >= 0 &&
         av_get_packet(input_.get(), &packet, std::max(4096 / block, 1) * block) > 0;
}

std::unique_ptr<Container> open_container(const FileRange& file, const std::string& extension) {
  try {
    return std::make_unique<Container>(file, extension);
  } catch (const Error&) {
    // The frames of MP3, AAC and FLAC need no header. FFmpeg looks for them if it sees no
    // signature.
    const std::string signature = file.bytes(0, 4);
    if (signature.starts_with("ID3") || signature == "fLaC")
      return std::make_unique<Container>(file.slice(std::ssize(signature), file.size()), extension);
    return std::make_unique<Container>(file, extension, Container::Access::sequential);
  }
}

}  // namespace coverseek::audio
