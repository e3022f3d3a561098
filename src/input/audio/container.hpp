#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "input/audio/ffmpeg.hpp"
#include "input/audio/file_range.hpp"

namespace coverseek::audio {

/// The best audio stream of one file, packet by packet, past any damage.
class Container {
 public:
  enum class Access : std::uint8_t {
    random,
    sequential,  ///< FFmpeg reads the header only up to the audio, and nothing that lies after it
  };

  /// `extension` is a hint at the format, for when the bytes leave a doubt.
  Container(const FileRange& file, const std::string& extension, Access access = Access::random);
  Container(const Container&) = delete;

  [[nodiscard]] const FileRange& file() const { return file_; }
  [[nodiscard]] const AVFormatContext& format() const { return *format_; }
  /// FFmpeg's name for the format.
  [[nodiscard]] std::string_view name() const { return format_->iformat->name; }
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// In seconds, if the file states it.
  [[nodiscard]] std::optional<double> stated_duration() const;

  /// Returns false at the end. The first packet after damage has the flag AV_PKT_FLAG_CORRUPT.
  bool read(AVPacket& packet);

 private:
  static void free_input(AVIOContext** input);
  static int read_bytes(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);

  [[nodiscard]] bool is_one_of(std::initializer_list<std::string_view> names) const;
  bool demux(AVPacket& packet);
  [[nodiscard]] bool follows_junk(const AVPacket& packet) const;
  [[nodiscard]] bool has_unstated_samples() const;
  bool read_unstated_samples(AVPacket& packet);

  FileRange file_;
  std::int64_t offset_ = 0;  // of FFmpeg's next read
  Owned<AVIOContext, free_input> input_;
  Owned<AVFormatContext, avformat_close_input> format_;
  AVStream* stream_ = nullptr;

  std::int64_t packets_end_ = 0;  // the offset just past the last packet
  bool past_stated_end_ = false;
};

/// Opens a file in the usual way or, if its header is damaged, in one that relies on less of it.
std::unique_ptr<Container> open_container(const FileRange& file, const std::string& extension);

}  // namespace coverseek::audio
