#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/file.hpp"
#include "input/audio/ffmpeg.hpp"

namespace coverseek::audio {

/// The best audio stream of one local file, packet by packet.
class Container {
 public:
  explicit Container(const std::filesystem::path& path);
  Container(const Container&) = delete;

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// In seconds, if the file states it.
  [[nodiscard]] std::optional<double> stated_duration() const;
  /// Empty if there is none.
  [[nodiscard]] std::string tag(const char* name) const;

  /// Returns false at the end.
  bool read(AVPacket& packet);

 private:
  static void free_input(AVIOContext** input);
  void check_riff_size() const;

  Descriptor file_;
  Owned<AVIOContext, free_input> input_;
  Owned<AVFormatContext, avformat_close_input> format_;
  AVStream* stream_ = nullptr;
};

}  // namespace coverseek::audio
