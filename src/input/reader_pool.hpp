#pragma once

// Input files are read by separate processes. So HDF5's global lock does not limit the cores in
// use, a decoder's crash costs one file, and the decoders' libraries stay out of the program.

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/install.hpp"
#include "coverseek/runtime.hpp"
#include "input/protocol.hpp"

namespace coverseek {

struct ReaderOptions {
  Feature feature = Feature::hpcp;
  /// For .npy, HDF5 and MIDI. It starts many times as fast as the other, which loads FFmpeg.
  std::filesystem::path feature_reader = companion_file("coverseek-reader");
  /// For all other files. A build without FFmpeg lacks it.
  std::filesystem::path audio_reader = companion_file("coverseek-audio-reader");
};

inline constexpr const char* no_audio_reader =
    "this coverseek was built without FFmpeg, so it reads no audio";

/// Calls `consume(file, message)` on this thread for every message about every path, in order. The
/// last for each file is its `end`. The readers work ahead meanwhile, in bounded memory.
/// Notes go to `runtime.notice`, and not to `consume`. A path may be a pipe.
void read_files(std::span<const std::string> paths, const ReaderOptions& options,
                const Runtime& runtime, const std::function<void(std::size_t, Message&&)>& consume);

/// Starts a reader, and returns its decoder's version.
std::string try_reader(const std::filesystem::path& program);

}  // namespace coverseek
