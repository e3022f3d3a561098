#pragma once

// The little that we parse of audio files ourselves. In each of these cases FFmpeg would stop
// early, or miss a loss, and report nothing.

#include <vector>

#include "input/audio/file_range.hpp"

namespace coverseek::audio {

/// Splits a chained Ogg file, or FLAC files that were joined, into links. Each is a whole file,
/// with a codec, rate and channels of its own. Any other file is one link.
std::vector<FileRange> split_chain(const FileRange& file);

/// Where more audio may start once FFmpeg's demuxer `format` has stopped at `offset`: at the next
/// header of that format. The size of the file if there is none.
std::int64_t find_restart(const FileRange& file, std::string_view format, std::int64_t offset);

/// The size in bytes that the header of a WAV, AVI, ASF or Matroska file states; 0 if it states
/// none.
std::int64_t stated_size(const FileRange& file);

/// Whether what follows the samples of a WAV, AIFF or like file, at `offset`, is a chunk, a tag or
/// padding. If not, it is more samples, and the header states too few.
bool is_trailer(const FileRange& file, std::int64_t offset);

}  // namespace coverseek::audio
