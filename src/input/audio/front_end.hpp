#pragma once

#include <filesystem>

#include "coverseek/track.hpp"
#include "input/audio/decoder.hpp"

namespace coverseek::audio {

/// From an audio file to beat chroma, in one pass over the samples, which are not kept.
Track read_audio(const std::filesystem::path& path, const NoteSink& note);

}  // namespace coverseek::audio
