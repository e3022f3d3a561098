#include "input/audio/container.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace coverseek::audio {
namespace {

constexpr int buffer_bytes = 1 << 16;
constexpr std::size_t longest_tag = 1024;

int descriptor_of(void* file) { return static_cast<Descriptor*>(file)->get(); }

int read_bytes(void* file, std::uint8_t* buffer, int size) {
  const ssize_t count = ::read(descriptor_of(file), buffer, size);
  return count > 0 ? static_cast<int>(count) : count == 0 ? AVERROR_EOF : AVERROR(errno);
}

std::int64_t seek_bytes(void* file, std::int64_t offset, int whence) {
  if ((whence & AVSEEK_SIZE) != 0) return AVERROR(ENOSYS);  // FFmpeg then seeks to the end
  const off_t place = lseek(descriptor_of(file), offset, whence & ~AVSEEK_FORCE);
  return place >= 0 ? place : AVERROR(errno);
}

}  // namespace

Container::Container(const std::filesystem::path& path) : file_(open_regular_file(path)) {
  av_log_set_level(AV_LOG_QUIET);
  auto* buffer = static_cast<unsigned char*>(allocated(av_malloc(buffer_bytes)));
  input_.reset(allocated(
      avio_alloc_context(buffer, buffer_bytes, 0, &file_, read_bytes, nullptr, seek_bytes)));

  // FFmpeg gets the bytes and the extension, but neither the name, which it would take for a URL,
  // nor any way to open what a playlist names.
  AVFormatContext* format = allocated(avformat_alloc_context());
  format->pb = input_.get();
  format->protocol_whitelist = allocated(av_strdup("none"));
  format->io_open = [](auto...) { return AVERROR(EPERM); };
  const std::string name = "input" + path.extension().string();
  require(avformat_open_input(&format, name.c_str(), nullptr, nullptr),
          "is not audio that can be decoded, or is truncated");
  format_.reset(format);

  for (AVStream* stream : std::span(format->streams, format->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) stream->discard = AVDISCARD_ALL;
  }
  require(avformat_find_stream_info(format, nullptr), "is not audio that can be decoded");
  const int index = av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  if (index < 0) fail("has no audio");
  stream_ = format->streams[index];
  check_riff_size();
}

void Container::free_input(AVIOContext** input) {
  av_freep(static_cast<void*>(&(*input)->buffer));
  avio_context_free(input);
}

/// FFmpeg takes a WAV file that is cut short for a shorter recording.
void Container::check_riff_size() const {
  struct {
    char name[4];
    std::uint32_t size;
  } riff{};
  if (pread(file_.get(), &riff, sizeof riff, 0) != sizeof riff ||
      std::memcmp(riff.name, "RIFF", 4) != 0)
    return;
  // A writer that streams cannot know the size, and states about 2 or 4 GiB.
  const bool stated = riff.size % 0x80000000 < 0x7fff0000 && riff.size % 0x80000000 > 1024;
  const std::int64_t size = avio_size(input_.get());
  if (stated && size < 0.95 * riff.size)
    fail("the file is truncated: it has {} of its {} bytes", size, riff.size + 8);
}

std::optional<double> Container::stated_duration() const {
  if (format_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM) return {};
  // The whole file's duration may be that of a longer video, and ASF gives it to every stream.
  const bool alone = format_->nb_streams == 1;
  if (!alone && std::strcmp(format_->iformat->name, "asf") == 0) return {};
  if (stream_->duration > 0)
    return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
  if (!alone || format_->duration <= 0 || format_->start_time > AV_TIME_BASE) return {};
  return static_cast<double>(format_->duration) / AV_TIME_BASE;
}

std::string Container::tag(const char* name) const {
  const AVDictionaryEntry* entry = av_dict_get(format_->metadata, name, nullptr, 0);
  if (entry == nullptr) entry = av_dict_get(stream_->metadata, name, nullptr, 0);  // as in Ogg
  return entry == nullptr ? "" : std::string(entry->value, strnlen(entry->value, longest_tag));
}

bool Container::read(AVPacket& packet) {
  do {
    av_packet_unref(&packet);
    if (av_read_frame(format_.get(), &packet) < 0) {
      require(input_->error, "cannot be read");
      return false;
    }
  } while (packet.stream_index != stream_->index);
  return true;
}

}  // namespace coverseek::audio
