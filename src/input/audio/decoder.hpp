#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "input/audio/resampler.hpp"
#include "input/audio/tags.hpp"

namespace coverseek::audio {

using NoteSink = std::function<void(const std::string&)>;

/// Streams all that decodes of a file's audio to `consume`, as one channel at `sample_rate`, and
/// tells `note` if some was lost. It opens that one file and nothing else, whatever the file refers
/// to. Throws if nothing decodes, or more than `limits::audio_hours` does.
Tags decode(const std::filesystem::path& path, const SampleSink& consume, const NoteSink& note);

/// FFmpeg's version.
std::string decoder_version();

}  // namespace coverseek::audio
