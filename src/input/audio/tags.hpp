#pragma once

#include <filesystem>
#include <string>

#include "input/audio/container.hpp"

namespace coverseek::audio {

/// Each is empty if the file has none. Several values of one tag are joined with "; ".
struct Tags {
  std::string title;
  std::string artist;
  std::string album;
  std::string composer;
  std::string isrc;

  bool operator==(const Tags&) const = default;
};

/// TagLib's reading of the file, or FFmpeg's where TagLib finds no tags. `container` is that file.
Tags read_tags(const std::filesystem::path& path, const Container& container);

}  // namespace coverseek::audio
