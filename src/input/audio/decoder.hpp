#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace coverseek::audio {

/// All analysis is at this rate, so a telephone and a studio master are heard alike.
inline constexpr int sample_rate = 8000;

struct Tags {
  std::string title;
  std::string artist;
};

/// Streams a file's audio to `consume`, as one channel at `sample_rate`. It opens that one file and
/// nothing else, whatever the file refers to. Throws if there is no audio, if it is cut short or
/// damaged, or past `limits::audio_hours`.
Tags decode(const std::filesystem::path& path,
            const std::function<void(std::span<const float>)>& consume);

/// FFmpeg's version.
std::string decoder_version();

}  // namespace coverseek::audio
